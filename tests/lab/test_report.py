"""Stored trials, arms and reports. Nothing here starts Codex."""

import json
import re
import shutil
from html.parser import HTMLParser

import pytest

from codex_file_tools.cli import run
from codex_file_tools.errors import Refusal
from codex_file_tools.lab.activity import LoggedCall
from codex_file_tools.lab.trial.arms.arm import load_arm
from codex_file_tools.lab.trial.report.figures import build_report
from codex_file_tools.lab.trial.report.opening import opening
from codex_file_tools.lab.trial.report.page import as_html
from codex_file_tools.lab.trial.report.text import as_text
from codex_file_tools.lab.trial.results import Plan, PlannedArm, Run
from support import FIXTURES, put


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(FIXTURES / "format-1/trial", tmp_path / "trial")


def change_run(folder, **fields):
    path = folder / "runs/tiny+tools+1.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def elements(page):
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append({"tag": tag, **dict(attributes)})
    parser.handle_data = texts.append
    parser.feed(page)
    return tags, "".join(texts)


def test_a_stored_trial_of_format_1_still_opens_and_can_be_weighed_anew(stored):
    assert run(["trial", "report", str(stored), "--weights", "0,0,1"]) == 0
    report = json.loads((stored / "report.json").read_text())
    for one in report["runs"]:
        saved = json.loads((stored / f"runs/tiny+{one['arm']}+1.json").read_text())
        assert saved.items() <= {"format": 1, **one}.items()
        assert report["arms"][one["arm"]]["cost"] == one["cost"] == saved["counts"]["output"]
    assert report["comparisons"]["tools"]["verdict"].startswith("our tools were used in 1 of 1 run")

    # The keys that version 0.1 wrote.
    top = "format scripted label models codex tasks planned_runs not_counted weights baseline confidence"
    arm = (
        "runs solved timeouts solve_rate seconds reads_tools reads_shell reads_other_mcp edits_tools edits_patch "
        "edits_shell edits_other_mcp adoption lines_per_read replacements_per_edit uncached cached output requests "
        "cost calls tool_errors exact_repeats gate_rejections gate_notices"
    )
    comparison = report["comparisons"]["tools"]
    assert {*top.split(), "solve_rate_confidence"} <= report.keys() and {*arm.split()} <= report["arms"]["tools"].keys()
    assert {"paired_tasks", "enough_runs", "ratios", "solve_rate_difference", "verdict"} <= comparison.keys()
    assert list(comparison["ratios"]) == ["cost", "output", "requests", "seconds"]
    assert list(comparison["ratios"]["cost"]) == ["value", "low", "high"]


@pytest.mark.parametrize(("weights", "cost"), [("1,0.1,5", 1_000 + 200 + 50), ("1,0.1,5,1.25", 600 + 500 + 200 + 50)])
def test_cache_writes_weigh_as_uncached_tokens_unless_there_is_a_fourth_weight(stored, weights, cost):
    change_run(stored, counts={"uncached": 1_000, "cache_writes": 400, "cached": 2_000, "output": 10})
    assert run(["trial", "report", str(stored), "--weights", weights]) == 0
    assert json.loads((stored / "report.json").read_text())["arms"]["tools"]["cost"] == pytest.approx(cost)


def test_text_from_models_stays_text_in_a_self_contained_page(stored):
    hostile = '</pre><script>alert(1)</script><img src="x"> \ud800'
    call = dict.fromkeys(["tool", "input", "output"], hostile)
    change_run(
        stored, **dict.fromkeys(["why", "message", "check_output"], hostile), diff=f"@@\n+{hostile}", calls=[call]
    )
    assert run(["trial", "report", str(stored)]) == 0
    tags, text = elements((stored / "report.html").read_text("utf-8"))
    assert not any(tag["tag"] in ("script", "img") or "src" in tag or "href" in tag for tag in tags)
    assert text.count(hostile[:-1]) == 8


@pytest.mark.parametrize(
    ("content", "said"), [('{"format": 2}', "Upgrade"), ("{", "damaged"), ('{"format": 1, "task": []}', "at `task`")]
)
def test_a_newer_or_damaged_result_is_named(stored, capsys, content, said):
    (stored / "runs/tiny+tools+1.json").write_text(content)
    assert run(["trial", "report", str(stored)]) == 1
    assert said in capsys.readouterr().err


def plan_of(**arms):
    return Plan(scripted=False, model="m", rounds=1, tasks={"t": ""}, arms={"native": PlannedArm(), **arms})


def test_a_trial_with_no_runs_yet_has_a_report():
    report = build_report(plan_of(tools=load_arm("tools").planned()), [Run("t", "tools", 1, "login", False)])
    assert "attempts not counted: 1 login" in as_text(report) and "not enough data" in as_html(report)


def report_of(costs, tasks=12, failing=()):
    """Every run of an arm costs about its entry in `costs`."""
    runs = []
    for place, (arm, cost) in enumerate(costs.items()):
        routes = {"searches_tools": 2, "edits_tools": 1} if arm == "tools" else {"edits_patch": 1}
        for task in range(tasks):
            counts = {"uncached": round(cost * (0.9, 1, 1.1)[(task + place) % 3]), "reads_shell": 1, **routes}
            runs.append(Run(f"t{task}", arm, 1, "failed" if arm in failing else "solved", False, counts=counts))
    arms = {arm: load_arm(arm).planned() for arm in costs}
    plan = Plan(scripted=False, model="m", rounds=1, tasks={run.task: "" for run in runs}, arms=arms)
    return build_report(plan, runs)


def test_a_report_opens_with_use_cost_against_each_other_arm_and_how_sure_that_is():
    report = report_of({"native": 1_000, "tools": 700, "advice": 730})
    use, cost, sure = opening(report)
    assert use == "In the arm `tools`, our tools were used in 12 of 12 runs, for 75% of the searches, reads and edits."
    assert cost.startswith("That arm cost 30% less than `native` and 4% less than `advice`, and solved 12 of 12 runs")
    assert sure.startswith("Against `native` the saving is clear") and "against `advice` the difference may be" in sure
    assert report.confidence == pytest.approx(1 - 0.05 / 3), "three comparisons are made"
    for text in (as_text(report), elements(as_html(report).partition("</h1>")[2])[1].strip()):
        assert text.startswith("In the arm") and text.count("were used") == text.count("75%") == 1
        assert "tells the two apart" not in text
    assert not re.search(r"(?m)^\S.*?[a-z]( +(0|0\.0|0%|-))+$", as_text(report)), "a row of zeros"


@pytest.mark.parametrize(
    ("costs", "options", "said"),
    [
        ({"native": 1_000, "tools": 1_500}, {}, "the extra cost is clear"),
        ({"native": 1_000, "tools": 1_000}, {"tasks": 90}, "the same as `native`.*difference in cost is small"),
        ({"native": 1_000, "tools": 500}, {"failing": ["tools"]}, "solved 0 of 12.*clearly solves fewer tasks"),
        ({"native": 1_000, "tools": 500}, {"tasks": 1}, "may be chance, since a verdict takes at least 10 runs"),
        ({"native": 1_000, "advice": 500}, {}, "^The arm `advice` cost 50% less"),
        ({"native": 1_000}, {}, "No other arm"),
    ],
)
def test_each_finding_in_words(costs, options, said):
    report = report_of(costs, **options)
    assert re.search(said, " ".join(opening(report))) and len(opening(report)) in (2, 3)
    assert ("tells the two apart" in as_html(report)) == ("tools" in costs)


def test_a_trial_that_version_0_2_stored_opens_whole(tmp_path):
    folder = shutil.copytree(FIXTURES / "trial-0.2", tmp_path / "trial")
    before = json.loads((folder / "report.json").read_text())
    assert run(["trial", "report", str(folder)]) == 0
    after = json.loads((folder / "report.json").read_text())
    assert after["runs"] == before["runs"] and after.keys() >= before.keys()
    for key, ratio in before["comparisons"]["tools"]["ratios"].items():
        assert after["comparisons"]["tools"]["ratios"][key] == pytest.approx(ratio)
    for arm, figures in before["arms"].items():
        assert {key for key in figures if after["arms"][arm][key] != figures[key]} <= {"tools"}
    text = elements((folder / "report.html").read_text("utf-8"))[1]
    for path in folder.glob("runs/*.json"):
        saved = json.loads(path.read_text())
        kept = [saved["diff"].strip(), saved["why"], *(call["input"] for call in saved["calls"])]
        assert all(part and part in text for part in kept)


def test_the_plot_puts_a_saving_on_the_left_and_draws_a_bar_only_from_enough_runs():
    for tasks, has_bars in ((12, True), (1, False)):
        tags, _ = elements(as_html(report_of({"native": 1_000, "tools": 500, "advice": 2_000}, tasks)))
        dots = [float(tag["cx"][:-1]) for tag in tags if tag["tag"] == "circle"]
        assert 0 < dots[1] < dots[0] < 50 < dots[2] < 100
        assert [tag["x1"] != tag["x2"] for tag in tags if "y1" in tag] == [has_bars] * 3


def test_one_command_counts_for_one_rival_of_one_tool_and_an_unused_arm_says_so():
    rivals = {
        "read_file": ["cat", "sed"],
        "edit_file": ["apply_patch", "sed -i"],
        "write_file": ["apply_patch", "shell redirection"],
    }
    calls = [
        LoggedCall("shell", "sed -n 1p a; sed -Ei s/a/b/ a; cat a b | sed 1q; cat > c <<END\ncat d\nEND"),
        LoggedCall("apply_patch", ""),
        LoggedCall("apply_patch", "a.py\n@@ -1 +1 @@\n-a\n+b"),
        LoggedCall("apply_patch", "new.py\nx = 1\n"),
    ]
    runs = [Run("t", "tools", 1, "solved", False, counts={"reads_shell": 3}, calls=calls)]
    report = build_report(plan_of(tools=PlannedArm(server="file_tools", rivals=rivals)), runs)
    assert {tool: use.rivals for tool, use in report.arms["tools"].tools.items()} == {
        "read_file": {"cat": 1, "sed": 1},
        "edit_file": {"apply_patch": 2, "sed -i": 1},
        "write_file": {"apply_patch": 1, "shell redirection": 1},
    }
    assert opening(report)[0] == "In the arm `tools`, our tools were used in 0 of 1 run."


def test_an_unchanged_arm_keeps_the_fingerprint_that_version_0_1_gave_it(tmp_path):
    shutil.copy(FIXTURES / "format-1/descriptions.toml", tmp_path)
    text = 'descriptions = "descriptions.toml"\ngate = "soft"\nprompt = "Hi"\n[config.features]\nshell_tool = false\n'
    old = "advice = false\n" + text
    put(tmp_path, {"old.toml": old, "reads.toml": 'edits = "off"\n' + old, "advised.toml": text})
    assert load_arm(str(tmp_path / "old.toml")).planned().fingerprint == "8fd6ed978d6939f4"
    for changed in ("reads.toml", "advised.toml"):
        assert load_arm(str(tmp_path / changed)).planned().fingerprint != "8fd6ed978d6939f4"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('gate = "hard"', "`gate` is for our server"),
        ('server = ["x"]\ndescriptions = "polite"\nedits = "off"', "`edits` is for our server"),
        ('descriptions = "polite"\ngate = "firm"', "`gate` should be 'hard' or 'soft'"),
        ('server = "uvx mcp-server-git"', "`server` should be a valid list"),
        ("server = []", "`server` must start with a program"),
        ('server = ["x"]\nserver_name = "a.b"', "`server_name` may hold only"),
        ('name = "x"', "unknown key `name`"),
    ],
)
def test_a_wrong_arm_is_refused_by_its_key(tmp_path, text, said):
    with pytest.raises(Refusal, match=said):
        load_arm(str(put(tmp_path, {"arm.toml": text}) / "arm.toml"))
