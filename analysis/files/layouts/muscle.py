"""The export of MUSCLE (Amsterdam-Music-Lab/MUSCLE): a ZIP of Django fixtures.

A round of its Hooked rules leaves two results, both made before it is played: `recognize`, then
`correct_place`. One that was never answered has no `given_response`. Earlier versions left one result for
the whole round, with what their `SONG_SYNC` view sent in its `json_data`.
"""

import json
import math
from typing import Any

import pandas as pd

from analysis.files.cells import fold
from analysis.files.errors import InputError
from analysis.files.header import Source, size_of
from analysis.files.study import RESPONSES

MARK = "results.json"
TIMES = frozendict(rt_s="decision_time", vt_s="decision_time")
MAX_BYTES = 1 << 30
# Fixed in its source, and not exported.
MUTE_S = 4.0
SONG_SYNC_RESPONSES = frozendict(recognized="yes", not_recognized="no", time_passed="timeout")

type Fields = dict[str, Any]

DTYPES = frozendict(
    trial="Int64",
    player="str",
    song="str",
    section="str",
    response="str",
    rt_s="float",
    r_max_s="float",
    answered_at="str",
    continuation="str",
    verified="boolean",
    vt_s="float",
    offset_s="float",
    mute_s="float",
)


def read_muscle(folder: Source) -> pd.DataFrame:
    """The export's trials, under the study folder's column names. Ids are MUSCLE's own."""
    players = {
        key: session.get("participant", "") for key, session in _fixture(folder / "sessions.json").items()
    }
    songs = {key: section.get("song") for key, section in _fixture(folder / "sections.json").items()}
    path = folder / MARK
    rows = []
    results = _fixture(path)
    verifications = _verifications(results)
    for key, result in sorted(results.items()):
        try:
            if key not in verifications:
                answers = _song_sync(_details(result))
            elif result.get("given_response"):
                answers = _recognition(result) | _verification(verifications[key])
            else:
                continue
            if answers:
                # Importing a playlist again unlinks the results of its sections: those have None.
                section = int(result.get("section") or 0) or None
                row = {"trial": key, "player": int(players[int(result["session"])]), "section": section}
                rows.append(
                    row | answers | {"song": songs.get(section or 0), "answered_at": result.get("created_at")}
                )
        except (AttributeError, KeyError, OverflowError, RecursionError, TypeError, ValueError) as error:
            raise InputError(f"{path}, result {key}: this is not as MUSCLE writes it ({error!r})") from None
    if not rows:
        raise InputError(f"{path}: it has no answers of the Hooked rules, to `recognize` or in `SONG_SYNC`")
    trials = pd.DataFrame(rows, columns=list(DTYPES), dtype=object).astype(dict(DTYPES))
    trials["answered_at"] = pd.to_datetime(trials["answered_at"], format="ISO8601", utc=True, errors="coerce")
    trials = trials.set_axis(pd.Index(trials["trial"], name="result"))
    return trials.astype(dict.fromkeys(["player", "song", "section", "response", "continuation"], "category"))


def _fixture(path: Source) -> dict[int, Fields]:
    """Each object's fields, by its primary key."""
    if not path.is_file():
        raise InputError(f"{path}: no such file in this MUSCLE export")
    if size_of(path) > MAX_BYTES:
        raise InputError(f"{path}: a fixture may be at most {MAX_BYTES >> 30} GB")
    try:
        return {_key(entry["pk"]): dict(entry["fields"]) for entry in json.loads(path.read_bytes())}
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: this is not JSON ({error.msg})") from None
    except KeyError, OverflowError, RecursionError, TypeError, ValueError:
        raise InputError(f"{path}: this is not a Django fixture, a list with `pk` and `fields`") from None


def _key(value: Any) -> int:
    if not 0 <= (key := int(value)) < 2**63:
        raise ValueError("a key is out of range")
    return key


def _verifications(results: dict[int, Fields]) -> dict[int, Fields]:
    """By the key of each recognition, the verification made after it in its session, if any."""
    verifications: dict[int, Fields] = {}
    latest: dict[str, int] = {}
    for key, result in sorted(results.items()):
        session = str(result.get("session"))
        match fold(str(result.get("question_identifier", result.get("question_key")))):
            case "recognize":
                latest[session] = key
                verifications[key] = {}
            case "correctplace" if session in latest:
                verifications[latest.pop(session)] = result
    return verifications


def _details(result: Fields) -> Fields:
    details = result.get("json_data") or {}
    details = json.loads(details) if isinstance(details, str) else details
    return details if isinstance(details, dict) else {}


def _seconds(value: Any) -> float | None:
    if value is None:
        return None
    if not math.isfinite(seconds := float(value)):
        raise ValueError("a time is not a finite number")
    return seconds


def _recognition(result: Fields) -> Fields:
    details = _details(result)
    response = result["given_response"].lower()
    if response not in RESPONSES:
        raise ValueError(f"the response {response} is not yes, no or TIMEOUT")
    return {
        "response": response,
        "rt_s": _seconds(details.get("decision_time")),
        "r_max_s": _seconds((details.get("config") or details).get("response_time")),
        "mute_s": MUTE_S,
    }


def _verification(result: Fields) -> Fields:
    details = _details(result)
    expected, given = result.get("expected_response"), result.get("given_response")
    return {
        "continuation": {"yes": "in_place", "no": "shifted"}.get(expected or ""),
        "verified": given == expected if given else None,
        "vt_s": _seconds(details.get("decision_time")),
        # It records 0 where the continuation was in place, which is no shift drawn.
        "offset_s": _seconds(details.get("continuation_offset")) or None,
    }


def _song_sync(details: Fields) -> Fields:
    """A whole round; or nothing, for a result of another kind or one that was never answered."""
    given = details.get("result")
    if not (isinstance(given, dict) and "recognition_time" in given):
        return {}
    config = details["config"]
    # `config` has the truth under the name that `result` has for the player's judgement.
    in_place, judged = config["continuation_correctness"], given.get("continuation_correctness")
    return {
        "response": SONG_SYNC_RESPONSES[given["type"]],
        "rt_s": _seconds(given["recognition_time"]),
        "r_max_s": _seconds(config.get("recognition_time")),
        "mute_s": _seconds(config.get("silence_time")),
        "continuation": "in_place" if in_place else "shifted",
        "verified": None if judged is None else judged == in_place,
        "vt_s": _seconds(given.get("sync_time")),
        "offset_s": _seconds(config.get("continuation_offset")) or None,
    }
