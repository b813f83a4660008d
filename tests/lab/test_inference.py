"""The statistics, against SciPy, known values and simulation."""

import math
from dataclasses import astuple

import numpy as np
import pytest
from scipy import stats

from benchmarks.verdicts import EQUAL, names_a_winner, simulated_comparison, simulated_pilot
from codex_file_tools.cli import run
from codex_file_tools.errors import Refusal
from codex_file_tools.lab.trial.statistics.inference import paired_ratio, student_t, wilson
from codex_file_tools.lab.trial.statistics.planning import Assumptions, power, rounds_needed, tasks_needed
from support import FIXTURES


def test_wilson_of_41_in_65():
    assert [round(100 * bound, 1) for bound in astuple(wilson(41, 65))[1:]] == [50.9, 73.8]


@pytest.mark.parametrize(("successes", "trials"), [(0, 1), (0, 25), (3, 10), (25, 25)])
def test_wilson_against_scipy(successes, trials):
    expected = stats.binomtest(successes, trials).proportion_ci(method="wilson")
    assert astuple(wilson(successes, trials))[1:] == pytest.approx(tuple(expected), abs=1e-9)


def test_the_bootstrap_of_one_task_against_scipy():
    chance = np.random.default_rng(1)
    arm, baseline = chance.lognormal(9, 0.4, 150), chance.lognormal(9.2, 0.4, 150)
    expected = stats.bootstrap(
        (arm, baseline), lambda a, b, axis: a.mean(axis) / b.mean(axis), method="percentile", rng=chance
    )
    ours = paired_ratio([(arm.tolist(), baseline.tolist())], 0.05, seed=1)
    assert ours.value == pytest.approx(arm.mean() / baseline.mean())
    assert astuple(ours)[1:] == pytest.approx(tuple(expected.confidence_interval), rel=0.01)


def test_pairing_weighs_each_task_alike():
    assert paired_ratio([([50], [100]), ([2_000_000], [1_000_000])], 0.05, seed=1).value == pytest.approx(1)


@pytest.mark.parametrize("freedom", [9, 30, 500])
@pytest.mark.parametrize("probability", [0.975, 0.9995])
def test_students_t_against_scipy(probability, freedom):
    assert student_t(probability, freedom) == pytest.approx(stats.t.ppf(probability, freedom), rel=0.01)


def test_the_interval_over_many_tasks_against_scipy():
    chance = np.random.default_rng(1)
    arm, baseline = chance.lognormal(9, 0.4, (2, 12))
    expected = stats.ttest_rel(np.log(arm), np.log(baseline)).confidence_interval()
    ours = paired_ratio([([one], [other]) for one, other in zip(arm, baseline, strict=True)], 0.05, seed=1)
    assert (math.log(ours.low), math.log(ours.high)) == pytest.approx(tuple(expected), abs=1e-3)


@pytest.mark.parametrize(("tasks", "rounds", "trials"), [(2, 5, 60), (10, 1, 300)])
def test_equal_arms_rarely_get_a_winner(tasks, rounds, trials):
    winners = sum(names_a_winner(simulated_comparison(seed, tasks, rounds, truth=EQUAL)) for seed in range(trials))
    assert winners / trials <= 0.1


def test_a_planned_trial_finds_its_saving_as_often_as_foreseen():
    assumed = Assumptions()
    tasks = tasks_needed(assumed, 0.2, rounds=2, arms=2)
    found = sum(simulated_comparison(seed, tasks, 2, saving=0.2).finding == "cheaper" for seed in range(300))
    assert found / 300 == pytest.approx(0.8, abs=0.06)
    assert power(assumed, 0.2, tasks - 1, 2, arms=2) < 0.8 and tasks_needed(assumed, 0.2, 2, arms=4) > tasks
    assert (rounds_needed(assumed, 0.2, tasks, arms=2), rounds_needed(assumed, 0.1, 5, arms=2)) == (2, None)


def test_a_pilot_gives_back_the_spreads_that_made_it():
    truth = Assumptions(run_spread=0.2, task_spread=0.3)
    learnt = simulated_pilot(1, 300, 3, truth)
    assert (learnt.run_spread, learnt.task_spread) == pytest.approx((0.2, 0.3), rel=0.1)
    one_round = simulated_pilot(1, 300, 1, truth)
    assert tasks_needed(one_round, 0.1, 1, arms=2) == pytest.approx(tasks_needed(truth, 0.1, 1, arms=2), rel=0.2)
    assert simulated_pilot(1, 5, 2, truth).task_spread == Assumptions().task_spread
    with pytest.raises(Refusal, match="cannot show how much runs vary"):
        simulated_pilot(1, 5, 1)


def test_the_plan_command(capsys):
    assert run(["trial", "plan", "--saving", "20", "--tasks", "24"]) == 0
    assert "With your 24 tasks it takes 2 rounds: 96 runs and 4.8 million tokens." in capsys.readouterr().out
    assert run(["trial", "plan", str(FIXTURES / "format-1/trial")]) == 1
    assert "scripted" in capsys.readouterr().err


def test_the_verdict_tells_too_little_data_from_no_difference():
    assert simulated_comparison(1, 5, 1, saving=0.9).verdict.startswith("not enough data: a verdict on cost needs 10")
    assert simulated_comparison(1, 5, 5, truth=EQUAL).verdict.startswith("not enough data: the cost lies between")
    large = [simulated_comparison(seed, 400, 1, truth=EQUAL).verdict for seed in range(20)]
    assert sum(verdict.startswith("no difference in cost larger than") for verdict in large) >= 16
    assert simulated_comparison(1, 40, 1, saving=-1).finding == "dearer"
    assert "solves fewer" in simulated_comparison(1, 5, 5, solve_rates=(0.1, 0.95)).verdict
