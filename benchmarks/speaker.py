"""A loudspeaker with a microphone against it: a private PulseAudio server, and a recording of its output.

The recording is dated by the system's clock as it arrives, so it knows when each sample sounded without
asking the browser. Needs `pulseaudio` and `parec` (Debian: pulseaudio, pulseaudio-utils).
"""

import os
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

RATE = 48_000
_SAMPLE_BYTES = 4


class Speaker:
    def __init__(self, env, stream):
        self.env = env  # a program with this environment plays through the speaker
        self._bytes = bytearray()
        self._origins = []  # when sample 0 sounded, according to each block's arrival
        threading.Thread(target=self._listen, args=[stream.fileno()], daemon=True).start()

    def _listen(self, descriptor):
        with suppress(OSError):  # the recorder has been closed
            while block := os.read(descriptor, 1 << 16):
                # The server hands a block on at the moment its first sample is due.
                self._origins.append(time.time() - len(self._bytes) / _SAMPLE_BYTES / RATE)
                self._bytes += block

    def between(self, start, end):
        """The samples that sounded between two recent `time.time()`s."""
        time.sleep(max(0, end + 0.05 - time.time()))
        # A block can only arrive late, so the early arrivals tell the truth.
        origin = np.quantile(self._origins[-1000:], 0.1)
        first, last = (_SAMPLE_BYTES * round((moment - origin) * RATE) for moment in (start, end))
        return np.frombuffer(self._bytes[first:last], np.float32)


@contextmanager
def running_speaker():
    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder, "socket")
        env = os.environ | {"PULSE_SERVER": f"unix:{socket}"}
        server = [
            *("pulseaudio", "-n", "--exit-idle-time=-1", "--disable-shm", "--log-level=0"),
            f"--load=module-native-protocol-unix socket={socket} auth-anonymous=1",
            f"--load=module-null-sink sink_name=speaker rate={RATE} format=float32le norewinds=1",
        ]
        microphone = [
            *("parec", "--device=speaker.monitor", "--format=float32le", "--channels=1"),
            *(f"--rate={RATE}", "--latency-msec=2"),
        ]
        with subprocess.Popen(server, env=env | {"HOME": folder, "XDG_RUNTIME_DIR": folder}) as pulse:
            try:
                while subprocess.run(["pactl", "info"], env=env, capture_output=True).returncode:
                    assert pulse.poll() is None, "pulseaudio stopped"
                    time.sleep(0.1)
                with subprocess.Popen(microphone, env=env, stdout=subprocess.PIPE) as recorder:
                    try:
                        yield Speaker(env, recorder.stdout)
                    finally:
                        recorder.terminate()
            finally:
                pulse.terminate()
