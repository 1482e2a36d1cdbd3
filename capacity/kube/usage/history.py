"""Usage over a run of days. Every array has a row for each series, and NaN where there is no data."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from functools import cached_property
from itertools import chain

import numpy as np

from capacity.kube.ledger import Ints, Mask
from capacity.kube.message import Ref
from capacity.kube.quantity import CPU, MEMORY
from capacity.kube.usage.day import Day
from capacity.kube.usage.histograms import Histograms, ratio
from capacity.kube.usage.kinds import Kinds
from capacity.kube.usage.packed import Packed
from capacity.kube.usage.samples import ANY_KIND, DAY, THROTTLING, Floats, Kill, Samples, Series, Source, day_number
from capacity.kube.usage.track import HOURS, Hours, Track

WINDOW = timedelta(days=14)
MOSTLY_EXACT = 0.9
"""The share of a series' time that must have true peaks, for its peak to count as more than sampled."""


def window_before(moment: datetime, length: timedelta = WINDOW) -> range:
    """The numbers of the days that the window touches: 15, unless it ends at midnight."""
    return range(day_number(moment - length), day_number(moment - timedelta(microseconds=1)) + 1)


class History:
    def __init__(
        self,
        days: Iterable[Day] = (),
        span: range = range(0),
        workloads: Iterable[Ref] = (),
        kills: Iterable[Kill] = (),
    ) -> None:
        """`span` numbers the days that are the columns of daily arrays. `workloads` give series their missing kinds."""
        self.span = span
        self.days = [day for day in days if day.number in span]
        self._workloads = tuple(workloads)
        self._rows: dict[Series, int] = {}
        self._aliases: dict[Series, int] = {}
        places: list[Ints] = []
        for index, day in enumerate(self.days):
            unchanged = index and day.series == self.days[index - 1].series
            places.append(places[-1] if unchanged else self._places(day))
        self.kills: dict[int, list[Kill]] = {}
        """The OOM kills of each row that had any, oldest first."""
        for kill in sorted(kill for kill in kills if kill.at // DAY in span):
            self.kills.setdefault(self._place(kill.series), []).append(kill)
        self.series = tuple(self._rows)
        self.cpu, self.memory, self.throttling = (Measure(name, self, places) for name in (CPU, MEMORY, THROTTLING))

    @classmethod
    def of(cls, *batches: Samples, kills: Iterable[Kill] = (), span: range | None = None) -> "History":
        """Straight from samples, without a store."""
        days: dict[int, Day] = {}
        for samples in batches:
            for number, part in samples.by_day():
                days[number] = days.get(number, Day(number)).with_samples(part)
        whole = range(min(days, default=0), max(days, default=-1) + 1)
        return cls([days[number] for number in sorted(days)], whole if span is None else span, kills=kills)

    def during(self, span: range) -> "History":
        """Some of its days, such as `span[:-7]`. Its rows are its own: look them up again."""
        return History(self.days, span, self._workloads, chain.from_iterable(self.kills.values()))

    def row(self, workload: Ref, container: str) -> int | None:
        return self._rows.get(Series.of(workload, container))

    def measure(self, resource: str) -> "Measure":
        return {CPU: self.cpu, MEMORY: self.memory}[resource]

    @cached_property
    def days_with_data(self) -> Ints:
        """Calendar days with any. `Measure.hours_with_data` tells how much there is in them."""
        counts: Ints = ((self.cpu.daily_minutes > 0) | (self.memory.daily_minutes > 0)).sum(axis=1)
        return counts

    @cached_property
    def sources(self) -> list[Source]:
        return sorted({source for day in self.days for track in day.tracks.values() for source in track.coverage})

    def _places(self, day: Day) -> Ints:
        known = self._aliases
        return np.array([known[each] if each in known else self._place(each) for each in day.series], np.int64)

    def _place(self, series: Series) -> int:
        whole = self._kinds.completed(series) if series.kind == ANY_KIND else series
        self._aliases[series] = row = self._rows.setdefault(whole, len(self._rows))
        return row

    @cached_property
    def _kinds(self) -> Kinds:
        return Kinds(self._workloads)


class Measure:
    """CPU in millicores, memory in bytes, or throttling as a share. Values are those of one replica."""

    def __init__(self, name: str, history: History, places: list[Ints]) -> None:
        self._shape = (len(history.series), len(history.span))
        self._tracks = [
            (day.number - history.span.start, rows[: len(day.tracks[name])], day.tracks[name])
            for day, rows in zip(history.days, places, strict=True)
            if name in day.tracks
        ]

    @cached_property
    def daily_peak(self) -> Floats:
        return self._daily(lambda track: track.peak.array, np.nan)

    @cached_property
    def daily_mean(self) -> Floats:
        return ratio(self._daily_total, self._daily_seconds)

    @cached_property
    def daily_minutes(self) -> Floats:
        return self._daily(lambda track: track.minutes.array, 0)

    def daily_percentile(self, percent: float) -> Floats:
        return np.minimum(self._daily(lambda track: track.histograms.percentile(percent), np.nan), self.daily_peak)

    @cached_property
    def peak(self) -> Floats:
        peaks: Floats = np.fmax.reduce(self.daily_peak, axis=1, initial=np.nan)
        return peaks

    @cached_property
    def mean(self) -> Floats:
        return ratio(self._daily_total.sum(axis=1), self._daily_seconds.sum(axis=1))

    @cached_property
    def hours_with_data(self) -> Floats:
        hours: Floats = self.daily_minutes.sum(axis=1) / 60
        return hours

    @cached_property
    def only_sampled(self) -> Mask:
        """Whether a higher peak may have passed between two looks."""
        sampled = self._daily(lambda track: track.sampled_minutes.array, 0).sum(axis=1)
        mask: Mask = sampled > (1 - MOSTLY_EXACT) * self.daily_minutes.sum(axis=1)
        return mask

    def percentile(self, percent: float) -> Floats:
        """Over all replicas' time: never too low, and at most 3% too high."""
        return np.minimum(self._histograms.percentile(percent), self.peak)

    def share_above(self, levels: Floats) -> Floats:
        """The share of its time that each series was above its level, give or take a bucket."""
        return self._histograms.share_above(levels)

    def hourly_means(self, rows: Ints) -> Floats:
        """Of some series, with a column for each hour of the span. Each hour of a thinned day has the day's figure."""
        return self._hourly(rows, lambda hours: hours.mean, lambda: self.daily_mean)

    def hourly_peaks(self, rows: Ints) -> Floats:
        return self._hourly(rows, lambda hours: hours.peak, lambda: self.daily_peak)

    def _hourly(self, rows: Ints, of: Callable[[Hours], Packed[np.float32]], daily: Callable[[], Floats]) -> Floats:
        table = np.full((len(rows), self._shape[1], HOURS), np.nan)
        for column, present, own_rows, track in self._tracks_of(rows):
            if track.hours:
                table[present, column] = of(track.hours).rows(own_rows)
            else:
                table[present, column] = daily()[rows[present], column, np.newaxis]
        return table.reshape(len(rows), self._shape[1] * HOURS)

    def _tracks_of(self, rows: Ints) -> Iterator[tuple[int, Mask, Ints, Track]]:
        for column, places, track in self._tracks:
            own_rows = np.full(self._shape[0], -1)
            own_rows[places] = np.arange(len(places))
            present = own_rows[rows] >= 0
            yield column, present, own_rows[rows][present], track

    @cached_property
    def _histograms(self) -> Histograms:
        return Histograms.merge([(track.histograms, rows) for _, rows, track in self._tracks], self._shape[0])

    @cached_property
    def _daily_total(self) -> Floats:
        return self._daily(lambda track: track.total.array, 0)

    @cached_property
    def _daily_seconds(self) -> Floats:
        return self._daily(lambda track: track.seconds.array, 0)

    def _daily(self, read: Callable[[Track], np.ndarray], filler: float) -> Floats:
        table = np.full(self._shape, filler, np.float64)
        for column, rows, track in self._tracks:
            # A day can hold a series both with and without its kind; the higher figure stands.
            np.fmax.at(table[:, column], rows, read(track).astype(np.float64))
        return table
