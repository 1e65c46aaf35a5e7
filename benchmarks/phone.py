"""The game in Chromium at a phone's size, with the CPU slowed four times.

    python -m benchmarks.phone [timing] [mute] [loading] [endurance] [access]

No figure rests on the page's own arithmetic. The true time of a sound comes from a recording of the audio
device (see `speaker`), its place in the song from matching that with the song's samples, and the true time
of a tap from this script, which stamps the touch as a touch screen does and delivers it up to 40 ms later.
The songs are synthesised. `access` needs `npm ci`, for axe-core. Exits 1 if a target is missed.
"""

import argparse
import random
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks.screens import Tour
from benchmarks.speaker import RATE, running_speaker
from tests.browser import backstage, listening
from tests.browser.player import Player
from tests.browser.site import running_chromium, running_site

DEFAULTS = {"r_max_s": 15, "mute_s": 4, "v_max_s": 6}
SLOW_NETWORK = {"offline": False, "latency": 150, "downloadThroughput": 200_000, "uploadThroughput": 93_750}
AXE = Path(__file__).parent.parent / "node_modules/axe-core/axe.min.js"
FETCH_AND_DROP = """async ([urls, times]) => {
    for (let n = 0; n < times; n++) for (const url of urls) await (await fetch(url)).arrayBuffer();
}"""
missed = []


def report(name, figure, met=True):
    print(f"{name:<52} {figure}{'' if met else '   MISSED'}", flush=True)
    if not met:
        missed.append(name)


class SlowPhone(Player):
    slowdown = 4

    def __init__(self, browser, site, **options):
        super().__init__(browser, site.url, **{"reduced_motion": "no-preference"} | options)
        self.devtools.send("Emulation.setCPUThrottlingRate", {"rate": self.slowdown})


def say_no(phone, site, slug, speaker, song, rng):
    """Answer the trial on screen. Returns its row, the true time of the tap and the true recognition time."""
    phone.on("recognition")
    point = phone.aim("No")
    time.sleep(rng.uniform(0.6, 1.4))
    tapped = time.time()
    time.sleep(rng.uniform(0, 0.04))
    phone.touch(point, at=tapped, hold_s=0.08)
    phone.on("verdict")
    trial = site.trials(slug)[-1]
    try:
        place_s = song.place_s(speaker.between(tapped - 0.7, tapped), RATE) + 0.7
    except AssertionError:  # the sound broke up just before the tap
        return trial, tapped, np.nan
    return trial, tapped, place_s - trial["section__start_s"]


def timing(site, song, rng):
    for device, flags, n in [("ordinary output", [], 30), ("slow output", ["--audio-buffer-size=4096"], 15)]:
        slug = site.experiment(**DEFAULTS, round_length=500)
        with running_speaker() as speaker, running_chromium(*flags, audible=True, env=speaker.env) as browser:
            phone = SlowPhone(browser, site).join(slug)
            trials = []
            for _ in range(n):
                trial, _, true_s = say_no(phone, site, slug, speaker, song, rng)
                trials.append(trial | {"error_ms": 1000 * (trial["rt_s"] - true_s)})
                phone.tap("Next")
        errors = np.array([trial["error_ms"] for trial in trials if not trial["flag"]])
        known = errors[np.isfinite(errors)]
        latency_ms = 1000 * np.median([trial["output_latency_s"] for trial in trials])
        bias, sd = known.mean(), known.std(ddof=1)
        report(
            f"Recognition time, {device} ({latency_ms:.0f} ms)",
            f"bias {bias:+.2f} ms, SD {sd:.2f} ms, worst {np.abs(known).max():.1f} ms; {len(known)} trials, "
            f"{n - len(errors)} more flagged, {len(errors) - len(known)} more not measurable",
            abs(bias) <= 5 and sd <= 3,
        )


def mute(site, song, rng):
    for decoder in ("trims", "keeps"):
        slug = site.experiment(**DEFAULTS, round_length=500)
        with running_chromium() as browser:
            phone = SlowPhone(browser, site, bypass_csp=True)
            listening.record(phone.page)
            if decoder == "keeps":
                listening.keep_codec_delay(phone.page)
            phone.join(slug).answer()
            errors, in_place = [], 0
            for _ in range(6):
                phone.page.wait_for_timeout(1500)  # for the jingle to end
                listening.take(phone.page)
                phone.tap("Next")
                for screen in ("recognition", "verification"):
                    phone.on(screen)
                    phone.page.wait_for_timeout(rng.uniform(1100, 1800))
                    phone.tap("Yes")
                phone.on("verdict")
                heard, trial = listening.measure(*listening.take(phone.page), song), site.trials(slug)[-1]
                jump_s = trial["offset_s"] if trial["continuation"] == "shifted" else 0
                in_place += jump_s == 0
                errors.append(
                    [heard.start_s - trial["section__start_s"], heard.mute_s - 4, heard.jump_s - jump_s]
                )
            phone.close()
        start, length, place = 1000 * np.abs(errors).max(axis=0)
        report(
            f"Mute, with a decoder that {decoder} the codec's delay",
            f"worst of 6 ({in_place} in place): "
            f"length {length:.3f} ms, return {place:.3f} ms, start {start:.3f} ms",
            max(start, length, place) <= 1,
        )


def loading(site, song, rng):
    slug = site.experiment(**DEFAULTS, round_length=500)
    chimes, songs, later = [], [], []
    with running_speaker() as speaker, running_chromium(audible=True, env=speaker.env) as browser:
        for _ in range(5):
            phone = SlowPhone(browser, site)
            phone.devtools.send("Network.enable")
            phone.devtools.send("Network.emulateNetworkConditions", SLOW_NETWORK)
            phone.visit(slug)
            began = phone.touch(phone.aim("Agree and play"))
            phone.touch(phone.aim("I hear them, start"))
            _, tapped, true_s = say_no(phone, site, slug, speaker, song, rng)
            chimes.append(np.argmax(np.abs(speaker.between(began, tapped)) > 1e-3) / RATE)
            songs.append(tapped - true_s - began)
            for _ in range(3):
                asked = phone.touch(phone.aim("Next"))
                _, tapped, true_s = say_no(phone, site, slug, speaker, song, rng)
                later.append(tapped - true_s - asked)
            files = phone.page.evaluate(
                "performance.getEntriesByType('resource').map((entry) => entry.toJSON())"
            )
            phone.close()
    sent = sum(file["encodedBodySize"] for file in files if file["name"].endswith((".js", ".css")))
    report("Scripts and styles, as sent (gzip)", f"{sent / 1000:.1f} kB", 0 < sent <= 60_000)
    for name, waits, limit_s in [
        ("First tap to first sound (the sound check)", chimes, 2),
        ("First tap to first song", songs, 2),
        ("Tap on Next to later songs", later, 0.4),  # after 0.4 s the page would show that it waits
    ]:
        median, worst, n = np.nanmedian(waits), np.nanmax(waits), np.isfinite(waits).sum()
        report(name, f"median {median:.2f} s, worst of {n} {worst:.2f} s", worst <= limit_s)


def endurance(site, song, rng, n=200):
    """Reloads come in the first half only, so that the second shows what one page accumulates."""
    slug = site.experiment(r_max_s=15, mute_s=0.5, v_max_s=6, round_length=500, songs=24)
    given, memory, counts = [], [], dict.fromkeys(["dropped", "reloads", "double taps"], 0)

    clips = []

    def unreliable(route):
        if "/clips/" in route.request.url:
            clips.append(route.request.url)
        if rng.random() > 0.15:
            return route.fallback()
        counts["dropped"] += 1
        if rng.random() < 0.5:
            route.fetch()  # the server gets it, and the reply is lost
        return route.abort()

    def press(name):
        twice = rng.random() < 0.3
        counts["double taps"] += twice
        (phone.double_touch if twice else phone.touch)(phone.aim(name))

    def reloads():
        if len(given) > n / 2 or rng.random() > 0.08:
            return False
        counts["reloads"] += 1
        phone.page.reload()
        return True

    with running_chromium() as browser:
        phone = SlowPhone(browser, site, reduced_motion="reduce").join(slug)
        phone.page.route(lambda url: "/api/" in url or "/clips/" in url, unreliable)
        while len(given) < n:
            phone.page.locator(
                "[data-screen=recognition], [data-screen=ready], [data-screen=verdict]"
            ).wait_for()
            screen = phone.page.locator("body").get_attribute("data-screen")
            if screen != "recognition":
                press({"ready": "Continue", "verdict": "Next"}[screen])
                phone.page.locator(f"[data-screen={screen}]").wait_for(state="detached")
            elif not reloads():
                given.append(["yes" if rng.random() < 0.4 else "no", None])
                press(given[-1][0].title())
                if given[-1][0] == "yes" and not reloads():
                    phone.on("verification")
                    given[-1][1] = rng.random() < 0.5
                    press("Yes" if given[-1][1] else "No")
                reloads()
                phone.page.locator("[data-screen=ready], [data-screen=verdict]").wait_for()
                print(f"{len(given)} of {n} trials", end="\r", file=sys.stderr)
                if len(given) > n / 2 and len(given) % (n // 10) == 0:
                    memory.append(memory_mb(browser, phone))
        # The tools that drive the browser keep every reply in the renderer, which a control shows.
        phone.page.unroute_all()
        phone.page.evaluate(FETCH_AND_DROP, [list(dict.fromkeys(reversed(clips)))[:2], 4 * (n // 10)])
        kept_mb = memory_mb(browser, phone)[1] - memory[-1][1]
        phone.close()

    rows = site.export(slug)["trials"]
    stored = [[row["response"], {"true": True, "false": False, "": None}[row["in_place"]]] for row in rows]
    mishaps = ", ".join(f"{count} {name}" for name, count in counts.items())
    figure = (
        f"{len(given)} given, {len(stored)} exported, {'the same' if stored == given else 'NOT the same'}"
    )
    report("Answers", f"{figure}; {mishaps}", stored == given and not phone.faults)
    heap, resident = np.transpose(memory)
    # One trial's decoded clips take 6 MB, so a leak of them would add 500.
    figure = f"script heap {heap.round(1)} MB, renderer {resident.round()} MB"
    figure += f"; fetching as many clips and dropping them adds {kept_mb:.0f} MB"
    report(
        "Memory over the second half",
        figure,
        heap[-1] - heap[0] < 1 and resident[-1] - resident[0] < kept_mb + 15,
    )


def memory_mb(browser, phone):
    phone.page.request_gc()
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    renderers = [psutil.Process(process["id"]) for process in processes if process["type"] == "renderer"]
    heap = phone.devtools.send("Runtime.getHeapUsage")["usedSize"]
    return heap / 1e6, max(renderer.memory_info().rss for renderer in renderers) / 1e6


def access(site, song, rng):
    """At full speed, so that axe-core finishes within the mute."""
    findings, screens = [], 0
    with running_chromium() as browser:
        for scheme in ("light", "dark"):
            player = Player(browser, site.url, color_scheme=scheme)
            player.page.add_init_script(path=AXE)
            # axe-core cannot judge contrast over a gradient, and would pass it over.
            plain = "document.body.style.backgroundImage = 'none'"
            for name in Tour(site, player, "en"):
                screens += 1
                player.page.wait_for_timeout(400)  # it also skips buttons that are still disabled
                violations = player.page.evaluate(
                    f"async () => {{ {plain}; return (await axe.run()).violations }}"
                )
                findings += [(scheme, name, v["impact"], v["id"], v["nodes"][0]["html"]) for v in violations]
            player.close()
    for finding in findings:
        print("   ", *finding)
    serious = sum(finding[2] in ("serious", "critical") for finding in findings)
    figure = (
        f"{serious} serious, {len(findings) - serious} lesser findings on {screens} screens, light and dark"
    )
    report("axe-core", figure, serious == 0)


def main():
    parts = {part.__name__: part for part in (timing, mute, loading, endurance, access)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", choices=parts)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--slowdown", type=float, default=SlowPhone.slowdown, help="of the CPU; 1 is none")
    arguments = parser.parse_args()
    SlowPhone.slowdown = arguments.slowdown
    with tempfile.TemporaryDirectory() as home, running_site(home) as site:
        song = listening.Song(*site.call(backstage.song_samples))
        for name in arguments.parts or parts:
            parts[name](site, song, random.Random(arguments.seed))
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
