"""Reading a collection, and what its names alone say against a track."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from analysis.audio.decode import SUFFIXES, find_audio
from analysis.audio.tags import YEAR, read_tags
from analysis.files.errors import InputError
from analysis.files.progress import track
from analysis.files.tables import Column, read_table

TRACK_COLUMNS = (
    Column("file", required=True, filled=True, aliases=("path", "filename")),
    Column("artist", required=True),
    Column("album"),
    Column("year", "code", aliases=("date",)),
    Column("title"),
)
ALIAS_COLUMNS = (Column("alias", required=True, filled=True), Column("artist", required=True, filled=True))
UNREADABLE = "cannot be read"
NOBODY = re.compile(r"\W*(various( artists)?|va|unknown( artist)?|no artist)\W*")
NO_ALBUM = re.compile(r"|\W*(unknown( album)?|no album|non-album( tracks)?|n/a|na)\W*")
# The discs and editions of an album share its production, so they must not be on both sides of a split.
_EDITION = r"(edition|deluxe|remaster(ed)?|reissue|bonus|expanded)"
_OF_AN_EDITION = rf"({_EDITION}|\d+(st|nd|rd|th)|\d{{4}}|anniversary|special|super|limited|version|tracks?)"
EDITION = re.compile(
    rf"[\s,:-]*[(\[][^()\[\]]*\b(dis[ck]|cd|{_EDITION})\d*\b[^()\[\]]*[)\]]"
    r"|(?<=\S)[\s,:-]*\b(dis[ck]|cd) ?(\d+|one|two|three|four|i{1,3})\b.*|^(dis[ck]|cd) ?\d+$"
    rf"|(:|,| [-–]) ({_OF_AN_EDITION} )*{_EDITION}( {_OF_AN_EDITION})*$"
)
GUEST_ARTIST = re.compile(r"\S[\s(\[]+(feat\.?|ft\.?|featuring|vs\.?|versus) \S")
GUEST_IN_TITLE = re.compile(r"[(\[](feat\.?|ft\.?|featuring) \S|\S (feat\.|ft\.|featuring) \S")
JOINED = re.compile(r" (?:&|\+|and|with|x|×|meets) |, | ?[;/] ?")
DJ_MIX = re.compile(r"\b(dj[ -]?(mix|set|kicks)|mixed by|continuous mix|essential mix|mega ?mix)\b")
VERSION = re.compile(
    r"\s*(?:[(\[][^(\[]*|\s[-–]\s(?:(?!\s[-–]\s)[^(\[])*)"
    r"\b(remix|rmx|mix|live|edit|version|remaster(ed)?|acoustic|instrumental|demo|dub|reprise|rework|unplugged)\b.*"
)


def plain(name: str) -> str:
    """A name without the differences of case, spacing and Unicode form that do not make it another."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def read_collection(path: Path, aliases: Path | None = None) -> tuple[pd.DataFrame, list[InputError]]:
    """The tracks of a tagged folder or a table, and the errors of the files that cannot be opened.

    The columns are `file` as it was given, `path`, `artist`, `album`, `year`, `title`, and `left_out` and
    `detail`, which are empty for a track that may be studied. An unknown album is empty.
    """
    known = read_aliases(aliases) if aliases else {}
    tracks, failures = _with_tags(_list_files(path))
    names = tracks["artist"].map(lambda name: known.get(plain(name), name))
    tracks["artist"] = _usual_spelling(names, names.map(plain))
    albums = tracks["album"].map(plain).str.replace(EDITION, "", regex=True)
    tracks["album"] = _usual_spelling(tracks["album"], albums).mask(albums.str.fullmatch(NO_ALBUM), "")
    artists = set(tracks["artist"].map(plain)) | known.keys()
    vouched = {plain(artist) for artist in known.values()}
    for row, each in tracks.iterrows():
        leave_out(tracks, row, *_objection(each, artists, vouched))
    for row in tracks.index[tracks["path"].duplicated()]:
        leave_out(tracks, row, "duplicate", "the file is listed twice")
    return tracks, failures


def leave_out(tracks: pd.DataFrame, row: object, reason: str, detail: str = "") -> None:
    """The first reason given for a track stands."""
    if reason and not tracks.at[row, "left_out"]:
        tracks.at[row, "left_out"], tracks.at[row, "detail"] = reason, detail


def read_aliases(path: Path) -> Mapping[str, str]:
    """The artist for each plainly spelled alias. An alias of an alias leads to the same artist."""
    table = read_table(path, ALIAS_COLUMNS)
    direct: dict[str, str] = {}
    for line, alias, artist in zip(table.index, table["alias"], table["artist"], strict=True):
        if plain(direct.setdefault(plain(alias), artist)) != plain(artist):
            raise InputError(f"{path}, line {line}: {alias} is already an alias of {direct[plain(alias)]}")
    resolved = {}
    for alias, artist in direct.items():
        seen = {alias}
        while plain(direct.get(plain(artist), artist)) != plain(artist):
            if plain(artist) in seen:
                raise InputError(
                    f"{path}: the aliases of {artist} lead in a circle; give one name as the artist"
                )
            seen.add(plain(artist))
            artist = direct[plain(artist)]
        resolved[alias] = artist
    return resolved


def _list_files(path: Path) -> pd.DataFrame:
    if path.is_dir():
        files = find_audio([path])
        return pd.DataFrame({"file": map(str, files), "path": [file.resolve() for file in files]})
    if path.suffix.lower() in SUFFIXES:
        raise InputError(f"{path}: this is one track; name a folder of tagged audio, or a table of tracks")
    table = read_table(path, TRACK_COLUMNS).reset_index(drop=True)
    if table.empty:
        raise InputError(f"{path}: there are no tracks in it")
    if "year" in table:
        table["year"] = (
            table["year"].fillna("").astype(str).str.extract(f"({YEAR.pattern})")[0].astype("Int64")
        )
    return table.assign(path=[(path.parent / file).resolve() for file in table["file"]])


def _with_tags(files: pd.DataFrame) -> tuple[pd.DataFrame, list[InputError]]:
    """A column that the table lacks is read from the tags. An empty cell stays unknown."""
    rows, failures = [], []
    for path in track(files["path"], "Reading tags"):
        try:
            rows.append(read_tags(path)._asdict() | {"left_out": "", "detail": ""})
        except InputError as error:
            failures.append(error)
            rows.append({"title": path.stem, "left_out": UNREADABLE, "detail": str(error)})
    tags = pd.DataFrame(rows).reindex(columns=["artist", "album", "year", "title", "left_out", "detail"])
    tracks = tags.astype(object).assign(**{str(name): column for name, column in files.items()})
    tracks["title"] = tracks["title"].fillna(tags["title"])
    for name in ("artist", "album"):
        tracks[name] = tracks[name].astype(object).fillna("").astype(str)
    return tracks.astype({"year": "Int64"})[["file", "path", *tags]], failures


def _usual_spelling(names: pd.Series, keys: pd.Series) -> pd.Series:
    return names.groupby(keys).transform(lambda spellings: spellings.mode().iloc[0])


def _objection(track: pd.Series, artists: set[str], vouched: set[str]) -> tuple[str, str]:
    artist, title = plain(track["artist"]), plain(track["title"])
    if not artist or (NOBODY.fullmatch(artist) and artist not in vouched):
        return "no artist", ""
    if artist not in vouched:
        # Only a name that also stands alone tells a collaboration from a band such as Simon & Garfunkel.
        partners = JOINED.split(artist)
        if GUEST_ARTIST.search(artist) or (len(partners) > 1 and not artists.isdisjoint(partners)):
            return "collaboration", "the artist's name joins several"
    if GUEST_IN_TITLE.search(title):
        return "collaboration", "the title names a guest"
    if found := DJ_MIX.search(f"{title} / {plain(track['album'])}"):
        return "DJ mix", f"its title or album says “{found[0]}”"
    return "", ""


def work_title(title: str) -> str:
    """A title without a note such as “(Live)” or “ - 2009 Remaster”."""
    return VERSION.sub("", plain(title))
