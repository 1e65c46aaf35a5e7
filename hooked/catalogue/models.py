"""Songs, the audio they are cut from, their sections and their licences.

Nothing here depends on an experiment's parameters: `excerpts.choose_excerpts` joins the two.
"""

import datetime
from typing import Self

from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import F, Q
from django.dispatch import Signal
from django.utils import timezone

# Sent with `song_ids` after a change to anything that decides how those songs are dealt or named.
songs_changed = Signal()

EXPIRY_NOTICE = datetime.timedelta(days=60)


class LicenceQuerySet(models.QuerySet["Licence"]):
    def expiring_soon(self) -> Self:
        today = timezone.now().date()
        return self.filter(expires_on__range=(today, today + EXPIRY_NOTICE))

    def expired(self) -> Self:
        return self.filter(expires_on__lt=timezone.now().date())


class Licence(models.Model):
    holder = models.CharField(max_length=200, help_text="Who grants it: a label, a society or the artist.")
    attribution = models.CharField(
        max_length=500, blank=True, help_text="The credit that players see with the song's title."
    )
    expires_on = models.DateField(
        "last day",
        null=True,
        blank=True,
        help_text="Its songs are not dealt after this day (UTC). Leave empty if it never expires.",
    )
    longest_excerpt_s = models.FloatField(
        "longest excerpt (s)",
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="No longer clip is served. A trial's longest clip lasts the time to recognise plus the "
        "time to verify. Leave empty for no limit.",
    )

    objects = LicenceQuerySet.as_manager()

    class Meta:
        ordering = ["holder", "pk"]
        constraints = [
            models.CheckConstraint(condition=Q(longest_excerpt_s__gt=0), name="licence_allows_some_audio")
        ]

    def __str__(self) -> str:
        return f"{self.holder}, until {self.expires_on}" if self.expires_on else self.holder

    def has_expired(self) -> bool:
        return self.expires_on is not None and self.expires_on < timezone.now().date()

    def refusal(self, clip_s: float) -> str:
        """Why a clip of this length may not be played today; empty if it may."""
        if self.has_expired():
            return f"its licence ended on {self.expires_on}"
        if self.longest_excerpt_s is not None and round(clip_s, 3) > self.longest_excerpt_s:
            return f"its licence allows clips of {self.longest_excerpt_s:g} s, and {clip_s:g} s are needed"
        return ""


class Song(models.Model):
    # The audio's content key; for a song that comes as pre-cut clips, a digest of artist and title.
    key = models.CharField(max_length=128, unique=True, editable=False)
    name = models.CharField(
        "name in exports", max_length=120, unique=True, editable=False, help_text="It never changes."
    )
    title = models.CharField(max_length=300)
    artist = models.CharField(max_length=300, blank=True)
    year = models.PositiveSmallIntegerField(null=True, blank=True, help_text="Gives the song its decade.")
    playlist = models.CharField(max_length=100, blank=True, help_text="A group that players can choose.")
    popularity = models.FloatField(
        null=True, blank=True, help_text="Higher is better known, on any scale. Orders the levels."
    )
    gain_db = models.FloatField("gain (dB)", default=0, editable=False)
    synthesised = models.BooleanField(default=False, help_text="Made by a program, not a real recording.")
    licence = models.ForeignKey(Licence, models.PROTECT, null=True, blank=True, related_name="songs")
    added_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["artist", "title", "pk"]

    def __str__(self) -> str:
        return f"{self.artist} – {self.title}" if self.artist else self.title


class Master(models.Model):
    """One private audio file: a whole song, or one of a song's pre-cut clips."""

    song = models.ForeignKey(Song, models.CASCADE, related_name="masters")
    key = models.CharField(max_length=128, db_index=True)
    file = models.FileField(max_length=200)
    source_name = models.CharField(max_length=300, db_index=True)
    precut = models.BooleanField(default=False)
    position_s = models.FloatField(default=0)  # where in the song a pre-cut clip starts
    duration_s = models.FloatField()
    loudness_lufs = models.FloatField()
    peak = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["song", "key"], name="master_once_a_song")]

    def __str__(self) -> str:
        return self.source_name


class Outline(models.Model):
    """What import keeps of a master's sound, so that nothing later has to decode it."""

    master = models.OneToOneField(Master, models.CASCADE, primary_key=True, related_name="outline")
    sketch = models.BinaryField()  # see analysis.audio.fairness

    def __str__(self) -> str:
        return f"Outline of master {self.pk}"


class Harmony(models.Model):
    """What `duplicates` compares. A master that is too short, or has no pitch, has none."""

    master = models.OneToOneField(Master, models.CASCADE, primary_key=True, related_name="harmony")
    version = models.PositiveSmallIntegerField()  # see analysis.studies.covers.signature
    fingerprint = models.BinaryField()
    progression = models.BinaryField()
    compared = models.BooleanField(default=False)  # so that an interrupted import's pairs are still reported

    def __str__(self) -> str:
        return f"Harmony of master {self.pk}"


class Verdict(models.Model):
    """A cache of `offsets.fair_offsets` for the sections of one master."""

    master = models.ForeignKey(Master, models.CASCADE, related_name="+", db_index=False)
    rules = models.CharField(max_length=200)  # their version, and a trial's timing
    by_start = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["master", "rules"], name="verdict_once")]

    def __str__(self) -> str:
        return f"Verdict on master {self.master_id}"


class SectionQuerySet(models.QuerySet["Section"]):
    def current(self) -> Self:
        return self.filter(retired=False)


class Section(models.Model):
    """A span of a master. An edit retires it and adds another, so a trial keeps what was heard."""

    song = models.ForeignKey(Song, models.CASCADE, related_name="sections")
    master = models.ForeignKey(Master, models.CASCADE, related_name="sections")
    name = models.CharField("name in exports", max_length=160, unique=True)
    start_s = models.FloatField("start (s)")  # in the master
    end_s = models.FloatField("end (s)")
    position_s = models.FloatField("place in the song (s)")  # differs from start_s in a pre-cut clip
    label = models.CharField(max_length=100, blank=True)  # sections with one label share their music
    confidence = models.FloatField(null=True, blank=True)  # empty for a boundary that a person gave
    why_not_dealt = models.CharField(max_length=200, blank=True)  # a reason that holds in any experiment
    retired = models.BooleanField(default=False)

    objects = SectionQuerySet.as_manager()

    class Meta:
        ordering = ["song_id", "position_s", "pk"]
        constraints = [
            models.CheckConstraint(
                condition=Q(start_s__gte=0, end_s__gt=F("start_s")), name="section_runs_forward"
            ),
            models.UniqueConstraint(
                fields=["master", "start_s"], condition=Q(retired=False), name="one_section_a_boundary"
            ),
        ]

    def __str__(self) -> str:
        return self.name
