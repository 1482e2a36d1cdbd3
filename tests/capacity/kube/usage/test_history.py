import numpy as np
import pytest
from msgspec.structs import replace

from capacity.kube.errors import HeadroomError
from capacity.kube.message import Ref
from capacity.kube.usage import day as days
from capacity.kube.usage.history import History, window_before
from capacity.kube.usage.samples import DAY, HOUR, Kill, Source
from tests.builders import MI, NOW
from tests.usage_builders import END, history, samples, series

WEB = Ref("shop", "Deployment", "web")
MIDNIGHT = END - 12 * HOUR


@pytest.mark.parametrize("seed", range(5))
def test_percentiles_are_at_most_3_percent_high_and_peaks_exact(seed):
    random = np.random.default_rng(seed)
    readings = [random.lognormal(random.uniform(3, 8), random.uniform(0.05, 1), (3, 2016)) + 1 for _ in range(4)]
    usage = history(*(samples(each, each * MI, workload=f"w{index}") for index, each in enumerate(readings)))
    for percent in (1, 50, 95, 99, 100):
        true = np.array([np.percentile(each, percent, method="inverted_cdf") for each in readings])
        for error in (usage.cpu.percentile(percent) / true, usage.memory.percentile(percent) / (true * MI)):
            assert ((error >= 1) & (error <= 1.03)).all()
    assert usage.memory.peak.tolist() == [each.max() * MI for each in readings]
    assert usage.cpu.mean == pytest.approx([each.mean() for each in readings])


def test_a_short_peak_survives_beside_the_percentile():
    memory = np.full(10080, 524288000)
    memory[5000:5005] = 1258291200
    usage = history(samples(memory=memory, step=60))
    assert usage.memory.peak.tolist() == [1258291200]
    assert usage.memory.percentile(99) == pytest.approx([524288000], rel=0.03)


def test_gaps_are_not_zeros():
    usage = history(samples([100] * 12 + [np.nan] * 864 + [100] * 12))
    assert usage.cpu.percentile(5).tolist() == usage.cpu.mean.tolist() == [100]
    assert (usage.days_with_data.tolist(), usage.cpu.hours_with_data.tolist()) == ([2], [2])
    assert np.isnan(usage.cpu.daily_peak[0, -3:-1]).all()
    assert np.isnan([usage.memory.peak, usage.memory.percentile(50), usage.throttling.mean]).all()


def test_daily_figures():
    usage = history(samples([100] * 23 + [900] + [200] * 24, step=HOUR, end=MIDNIGHT))
    assert usage.cpu.daily_peak[0, -3:-1].tolist() == [900, 200]
    assert usage.cpu.daily_percentile(50)[0, -3:-1] == pytest.approx([100, 200], rel=0.03)
    assert usage.cpu.daily_mean[0, -3:-1] == pytest.approx([3200 / 24, 200])
    assert usage.cpu.share_above(np.array([150.0])).tolist() == [25 / 48]
    assert usage.during(usage.span[-2:]).cpu.peak.tolist() == [200]


@pytest.mark.parametrize(
    ("later", "mean", "peak", "hours"),
    [
        pytest.param(samples([100] * 12), 100, 100, 1, id="the same again"),
        pytest.param(samples([400] * 60, step=60, source=Source.PROMETHEUS), 100, 400, 1, id="another source"),
        pytest.param(samples([400], step=2 * HOUR), 250, 400, 2, id="half of a longer interval is new"),
        pytest.param(samples([400] * 12, kind=""), 100, 400, 1, id="without its kind"),
    ],
)
def test_a_period_counts_once_but_may_raise_the_peak(later, mean, peak, hours):
    cpu = history(samples([100] * 12), later).cpu
    assert (cpu.mean.tolist(), cpu.peak.tolist(), cpu.hours_with_data.tolist()) == ([mean], [peak], [hours])


@pytest.mark.parametrize("other", [{"workload": "api"}, {"container": "proxy"}, {"kind": "StatefulSet"}], ids=str)
def test_another_series_in_the_same_period_counts(other):
    assert history(samples(100, days=1), samples(400, days=1, **other)).cpu.mean.tolist() == [100, 400]


@pytest.mark.parametrize(
    ("exact_days", "only_sampled"),
    [pytest.param(1, True, id="mostly sampled"), pytest.param(3, False, id="backfilled")],
)
def test_peaks_are_only_sampled_until_a_better_source_covers_them(exact_days, only_sampled):
    sampled = samples(memory=MI, days=3, step=60, source=Source.METRICS_SERVER)
    usage = history(sampled, samples(memory=MI, days=exact_days, source=Source.PROMETHEUS))
    assert usage.memory.only_sampled.tolist() == [only_sampled]


def test_hourly_figures_are_a_replicas_and_gather_over_batches():
    first = samples([[100] * 6, [300] * 6], end=END - 1800)
    cpu = history(first, samples([500] * 6), samples([7], workload="api")).cpu
    means, peaks = cpu.hourly_means(np.array([0])), cpu.hourly_peaks(np.array([0]))
    assert np.flatnonzero(~np.isnan(means[0])).tolist() == [14 * 24 + 11]
    assert (np.nanmax(means), np.nanmax(peaks)) == (300, 500)


def test_a_missing_kind_comes_from_the_snapshot():
    stored = history(samples(100, days=1, kind="", end=MIDNIGHT), samples(300, days=0.5))
    usage = History(stored.days, stored.span, [WEB])
    assert (usage.series, usage.days_with_data.tolist()) == ((series(),), [2])


def test_only_the_windows_kills_count_and_they_are_no_data():
    kill = Kill(END - DAY, series(), 256 * MI)
    usage = history(kills=[kill, replace(kill, at=END - 20 * DAY)])
    assert (usage.kills, usage.days_with_data.tolist()) == ({usage.row(WEB, "app"): [kill]}, [0])


@pytest.mark.parametrize(("hour", "length"), [(12, 15), (0, 14)])
def test_the_window_has_the_days_that_it_touches(hour, length):
    assert len(window_before(NOW.replace(hour=hour))) == length


def test_no_history():
    usage = History()
    assert (usage.row(WEB, "app"), usage.cpu.percentile(95).size, usage.memory.peak.size) == (None, 0, 0)


def test_a_stored_and_thinned_day_keeps_its_daily_figures_and_coverage():
    batch = samples([100, 300], [5 * MI + 1, MI], throttling=0.25)
    [day] = history(batch).days
    usage = History([days.load(days.dump(day.thinned())).with_samples(batch)], window_before(NOW))
    assert [*usage.cpu.mean, *usage.memory.peak, *usage.throttling.mean] == [200, 5 * MI + 1, 0.25]
    assert usage.cpu.daily_minutes.sum() == 10
    assert usage.cpu.hourly_means(np.array([0]))[0, -24:].tolist() == [200] * 24
    assert usage.cpu.hourly_peaks(np.array([0]))[0, -24:].tolist() == [300] * 24


def test_a_later_format_is_refused():
    with pytest.raises(HeadroomError, match="Upgrade"):
        days.load(b"\x02" + days.dump(days.Day(0))[1:])
