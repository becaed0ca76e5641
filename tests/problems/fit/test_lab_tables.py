"""Tables as people have them: what is fitted, what is asked, and what a link carries."""

import pytest

import thalweg
from thalweg.editing.data_edit import PointRequest
from thalweg.editing.table_check import CheckRequest
from thalweg.problems.fit import FitProblem
from thalweg.problems.tables.questions import AmbiguousError
from thalweg.scene.link import read_link, write_link
from thalweg.scene.scene import read_scene

LINE = "y = a*x + b"
POINTS = [[3, 5, 6, 10], [7.5, 10.9, 13.2, 18.8]]


def rows(form, first=1):
    """The points, each written by `form`, with `n` for its number and `who` for a name."""
    names = ["Ann", "Bo", "Cy", "Di"]
    lines = [form.format(n=first + at, x=x, y=y, who=names[at]) for at, (x, y) in enumerate(zip(*POINTS, strict=True))]
    return "\n".join(lines) + "\n"


def points(fit):
    f = fit.objective()
    return [column.tolist() for column in (*f.inputs.values(), f.observed)]


CSV, SPACED, NAMED = rows("{x},{y}"), rows("{x} {y}"), rows("{who},{x},{y}")
NIST = """Dataset Name:  Spring            (Spring.dat)
File Format:   ASCII
               Starting Values   (lines 41 to 42)
Data:          1 Response  (y = force, in N)
               4 Observations
        Start 1     Start 2           Parameter     Standard Deviation
  b1 =   500         250           2.3894212918E+02  2.7070075241E+00
  b2 =     0.0001      0.0005      5.5015643181E-04  7.2668688436E-06

Residual Sum of Squares:                    1.2455138894E-01
Number of Observations:                            4

Data:   y               x
"""
SAME_POINTS = {
    "pandas printout": "    x     y\n" + rows("{n} {x:3} {y:5}", 0) + "\n[4 rows x 2 columns]",
    "pandas printout with no names": "    0     1\n" + rows("{n} {x:3} {y:5}", 0),
    "pandas CSV with no names": ",0,1\n" + rows("{n},{x},{y}", 0),
    "filtered printout": "      y   x\n" + rows("{x:<2} {y:4} {x:3}"),
    "R printout with names": "         u    v\nFord T   3  7.5\nFiat 128 5 10.9\nVolvo    6 13.2\nA B C   10 18.8",
    "R table": '"u" "v"\n' + rows('"{n}" {x} {y}'),
    "R table with tabs": "y\tx\n" + rows("{who}\t{y}\t{x}"),
    "R table with commas": '"u","v"\n' + rows('"{n}",{x},{y}'),
    "tibble": "# A tibble: 4 × 2\n      y     x\n  <dbl> <dbl>\n" + rows("{n} {y:5} {x:5}"),
    "rownames": "rownames,u,v\n" + rows("{n},{x},{y}", 7),
    "trial": "Versuch,Masse,Weg\n" + rows("{n},{x},{y}"),
    "years": "Country,2019,2020\n" + NAMED,
    "years alone": "2019,2020\n" + CSV,
    "years under a title": "Source,A bank\n\nCountry,2019,2020\n" + NAMED,
    "a name and a year": "Age,2020\n" + CSV,
    "doses beside a name": "Time,0.5\n" + CSV,
    "NIST": NIST + rows("   {y}E0    {x}E0"),
    "comment header": "# Bench 2, 4 May\n# y x\n# all by the same person\n" + rows("{y} {x}"),
    "comment under the header": "y,x\n# checked twice, by Ann\n" + rows("{y},{x}"),
    "names with spaces": "Load on spring   Length of it\n" + rows("{x:14} {y:14}"),
    "aligned comment": "#         y    x\n" + rows("77  42 {y:4} {x:4}"),
    "many details": "".join(f"Setting {k},{k}\n" for k in range(12)) + "y,x\n" + rows("{y},{x}"),
    "details in pairs": "Range,0,10\nwho,y,x\n" + rows("{who},{y},{x}"),
    "unknown units": "y,x\nNewton,Millimeter\n" + rows("{y},{x}"),
    "notes": f"x,y\n{CSV}\nSource: own readings, 2026\nChecked by Ann, Bo, and Cy",
    "notes straight below": f"x y\n{SPACED}Measured on 4 May\nslope 1.6",
    "notes below names": f"who,x,y\n{NAMED}\nSource: Smith, 2020, page 4",
    "results below": f"x,y\n{CSV}\nslope,intercept\n1.6,2.9",
    "headings between": "x,y\nRun 1\n3,7.5\n5,10.9\n\nRun 2\nx,y\n6,13.2\n#7,99\n10,18.8",
    "mean and deviation": "n,x,y\n" + rows(",{x},{y}") + "Mean,6,12.6\nSD,2.94,4.75",
    "total in French": "jour;x;y\n" + rows("{who};{x};{y}").replace(".", ",") + "Somme;24;50,4",
    "statistics in Polish": f"kto,x,y\n{NAMED}Najmniej,3,7.5\nŚrednia,6,12.6\nOdchylenie,2.94,4.75",
    "mean under trials": "Trial,u,v\n" + rows("{n},{x},{y}") + "Keskiarvo,6,12.6",
    "mean under x": f"x,y\n{CSV}Media,12.6",
    "deviation alone": f"who,x,y\n{NAMED}\nOdch.,2.94,4.7504",
    "totals and a mean": "who,x,y,z,w\n" + rows("{who},{x},{y},{y},{n}") + "Summa,24,50.4,50.4,2.5",
    "labelled comment": "# Columns: y x\n" + rows("{y} {x}"),
    "comment with tabs": "#\ty\tx\n" + rows("{y}\t{x}"),
    "total first": f"land,x,y\nWelt,24,50.4\n{NAMED}",
    "total of more rows": f"who,x,y\n{NAMED}Total,90,200",
    "subtotals": "g,x,y\n,3,7.5\n,5,10.9\nYht.,8,18.4\n,6,13.2\n,10,18.8\nYht.,16,32",
    "groups": "g,x,y\nA,3,7.5\n,5,10.9\n,6,13.2\nB,10,18.8",
    "header like a parameter": "F (N),a (m/s2)\n" + CSV,
    "units in cells": "m,l,T\n" + rows("{x} g,{y}cm,20"),
    "units in every cell": "y;x\n" + rows("{y} m/s;{x} °C").replace(".", ","),
    "gaps in another column": "x,y,z\n" + rows("{x},{y},NA"),
    "one date for all": "date,u,v\n" + rows("2024-05-01,{x},{y}"),
    "e-mail addresses": "Class 3B\nwho,mail,x,y\n" + rows("{who},{who}@example.org,{x},{y}") + "Ed,ed@example.org,4,",
}


@pytest.mark.parametrize("form", SAME_POINTS)
def test_the_points_are_found(form):
    fit = FitProblem(model=LINE, data=SAME_POINTS[form])
    assert points(fit) == points(fit.for_sharing()) == POINTS
    assert fit.summary().parameters == fit.for_sharing().summary().parameters == ("a", "b")


@pytest.mark.parametrize(
    "data",
    [
        "who,x,y\nA,1,2\nB,2,4\nC,3,6",
        "x,y\n1,2\n3,6\n2,4",
        "x,y,note\n1,2,\n2,5,\n4,8,\n4,8,again",
        "x,y\n-2,-8\n-1,-1\n1,1\n2,8\n0,0",
        "2019,2020\n",
        "2000,5\n2001,7\n2002,8",
        "Time (s),u,v\n0,5,1\n1,7,3\n2,8,2",
    ],
)
def test_ordinary_rows_and_columns_are_kept(data):
    fit = FitProblem(model=LINE, data=data)
    assert not fit.summary().skipped
    assert fit.objective().row_count == sum(line[-1] not in "yve" for line in data.splitlines())
    assert fit.summary().roles["x"] == 1 + data.startswith("who")


# The field that settles it, and x in each reading. Then which of them format 1 took, if it took one.
QUESTIONS = {
    "thousands": ("u;v\n150.000 €;1\n210.000 €;2", "decimal", [[150, 210], [150000, 210000]], 0),
    "a sum with no label": (f"x,y\n{CSV}24,50.4", "totals", [[3, 5, 6, 10], [3, 5, 6, 10, 24]], 1),
    "a label that may be a total": ("g,x,y\nA,1,2\nB,2,4\nC,3,6\nD,6,12", "totals", [[1, 2, 3], [1, 2, 3, 6]], 1),
    "years among years": ("A,2019,2020\nB,1990,2100\nC,2050,1700", "header", [[1990, 2050], [2019, 1990, 2050]], 1),
    "doses": ("Sample,100,200\nA,1,2\nB,3,5\nC,4,6", "header", [[1, 3, 4], [100, 1, 3, 4]], 1),
    "two tables": ("u,v\n1,2\n2,3\n\np,q\n5,6\n7,8", "header", [[1, 2], [5, 7]], None),
    "a counter with no header": ("1 5 2\n2 7 3\n3 8 5", "columns", [[5, 7, 8], [1, 2, 3]], 1),
    "a counter that explains": ("Tag,Höhe,Fehler\n1,5,.2\n2,7,.1\n3,8,.2", "columns", [[5, 7, 8], [1, 2, 3]], 1),
    "a third column called a": ("s,v,a\n2,5,9\n4,7,8", "columns", [[2, 4], [9, 8]], 1),
    "a date before two numbers": ("d,u,v\n2024-05-01,5,2\n2024-05-03,7,3", "columns", [[0, 2], [5, 7]], 1),
    "day and month": ("d,v\n01/02/2024,5\n01/03/2024,7", "dates", [[0, 29], [0, 1]], None),
}


@pytest.mark.parametrize("case", QUESTIONS)
def test_two_likely_readings_are_asked_about(case):
    data, field, readings, _ = QUESTIONS[case]
    with pytest.raises(thalweg.InputError, match=f"Set “{field}” to") as caught:
        thalweg.run({"problem": {"kind": "fit", "model": LINE, "data": data}, "methods": []})
    assert caught.value.field == f"problem.{field}"
    [[check]] = CheckRequest(problem=FitProblem(model=LINE, data=data)).answer()
    assert [points(FitProblem(model=LINE, data=data, **each.settings))[0] for each in check.answers] == readings


@pytest.mark.parametrize("case", QUESTIONS)
def test_format_1_keeps_its_reading(case):
    data, _, readings, literal = QUESTIONS[case]
    stored = {"v": 1, "problem": {"kind": "fit", "model": LINE, "data": data}, "methods": []}
    if literal is None:
        with pytest.raises(AmbiguousError):
            read_scene(stored)
        return
    scene = read_scene(stored)
    assert (scene.v, scene.problem.data, points(scene.problem)[0]) == (2, data, readings[literal])
    assert points(read_scene(scene.model_dump()).problem) == points(scene.problem)


def test_a_format_1_link_keeps_the_column_that_its_start_was_chosen_for():
    link = "kind=fit&model=y=a*x+b&data=Trial,u,v%0A1,5,2%0A2,6,3%0A3,9,6&start=1,2&m=gd"
    assert [points(read_link(f"{v}{link}").problem)[0] for v in ("v=1&", "v=2&", "")] == [[1, 2, 3], *[[5, 6, 9]] * 2]


@pytest.mark.parametrize(
    ("cells", "days"),
    [
        ("2024-02-28|2024-03-01", 2),
        ("2024/2/28|2024/3/1", 2),
        ("28/02/2024|01/03/2024", 2),
        ("2/28/24|3/1/24", 2),
        ("01.02.2024|01.03.2024", 29),
        ("28 Feb 2024|1 March 2024", 2),
        ("Feb 28, 2024|Mar 1, 2024", 2),
        ("28-Feb-24|01-Mar-24", 2),
        ("2024年2月28日|2024年3月1日", 2),
        ("2024-02|2024-03", 29),
        ("2024-02-28 06:00:00|2024-02-28 18:00:00", 0.5),
        ("2/28/2024 12:00 AM|2/28/2024 6:00 PM", 0.75),
        ("2024-03-31T00:00:00+01:00|2024-03-31T07:00:00+02:00", 0.25),
    ],
)
def test_dates_count_days_from_the_earliest(cells, days):
    first, second = cells.split("|")
    fit = FitProblem(model=LINE, data=f"day\twho\tn\n{second}\tAnn\t7\n{first}\tBo\t5")
    assert points(fit) == points(fit.for_sharing()) == [[days, 0], [7, 5]]
    assert "in days from 2024-0" in fit.notes()[0]


@pytest.mark.parametrize(("zero", "one"), [("no", "yes"), ("FALSE", "TRUE"), ("1", "2"), ("-1", "1"), ("否", "是")])
@pytest.mark.parametrize("form", ["{x},{y}", "{y},{x}", "{x},{x}7,{y}"])
def test_any_two_labels_are_classes(zero, one, form):
    lines = [form.format(x=x, y=y) for x, y in [("hours", "result"), (1.5, one), (2, zero), (4, one.lower())]]
    fit = FitProblem(model=LINE, data="\n".join(lines), loss="logistic", columns={"x": "hours"})
    assert points(fit) == points(fit.for_sharing()) == [[1.5, 2, 4], [1, 0, 1]]
    assert f"“{zero}” as 0" in fit.notes()[0]


def test_a_class_that_only_left_out_rows_have_does_not_break_the_link():
    fit = FitProblem(model=LINE, data="x,y\n1,yes\n,no\n3,yes", loss="logistic")
    assert points(fit) == points(fit.for_sharing()) == [[1, 3], [1, 1]]


def test_a_logger_s_columns_go_by_their_short_names():
    fit = FitProblem(model="Force = a*Time", data='"Latest: Force (N)","Latest: Time (s)"\n1,2\n3,4')
    assert fit.summary().roles == {"Time": 2, "Force": 1}


def test_one_line_says_how_the_table_was_read():
    data = "Lab 3\nwho,Load,Length\n" + NAMED + "Ed,4,\nSum,28,50.4\n\nChecked by Ann"
    assert FitProblem(model=LINE, data=data).notes() == [
        "x is “Load”; y is “Length”. 4 rows were used. Left out: line 1 (above the data); line 7 (a missing value); "
        "line 8 (a summary of other rows); line 10 (a note, or hidden)."
    ]


def test_the_line_stays_short():
    data = "x,y\n" + "".join(f"{x},{'' if x % 2 else x * x}\n" for x in range(99))
    assert FitProblem(model=LINE, data=data).notes()[0].endswith("lines 3, 5, 7, 9, 11 and 44 more (a missing value).")


def test_a_link_carries_only_what_is_fitted_and_gives_the_same_runs():
    problem = {"kind": "fit", "model": LINE, "data": SAME_POINTS["e-mail addresses"]}
    scene = read_scene({"problem": problem, "methods": [{"method": "gd", "batch_size": 2}], "stop": {"max_steps": 9}})
    shared = read_link(write_link(scene))
    assert shared.problem.data == "x,y\n" + CSV
    assert thalweg.run(shared).runs[0].points.tolist() == thalweg.run(scene).runs[0].points.tolist()


def test_moving_a_point_passes_over_missing_rows_and_removes_the_total():
    fit = FitProblem(model=LINE, data=f"who,x,y\nEd,,\n{NAMED}Somme,24,50.4")
    [[edited]] = PointRequest(problem=fit, row=0, place=(4, 8)).answer()
    assert edited.data == "who,x,y\nEd,,\n" + NAMED.replace("3,7.5", "4,8")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("x,y\nabout 2,5\n" + CSV, "Line 2 has “about 2”"),
        (f"x,y\n{CSV}about 2,5", "Line 6 has “about 2”"),
        ("x,y\n1 g,2\n2 g,3\n1 kg,4\n5 g,7", "Line 4 has “1 kg”"),
        ("x,y\n2024-02-28,1\n2024-02-30,2\n2024-03-01,4", "Line 3 has “2024-02-30” in column x, which is not a date"),
        ("x,y\n1,\n,2\n3,\n,4", "No row has a value in each"),
    ],
)
def test_a_slip_is_not_passed_over(data, cause):
    with pytest.raises(thalweg.InputError, match=cause):
        FitProblem(model=LINE, data=data).objective()


@pytest.mark.parametrize(
    ("times", "expected", "note"),
    [
        ("14:00|14:05|15:10", [0, 5, 70], "counted from 14:00 with 1:00 as 60"),
        ("0:30|1:00|2:15.5", [30, 60, 135.5], "counted from 0:00"),
        ("59:50|00:10|00:40", [0, 20, 50], "counted from 59:50"),
        ("23:59:00|00:00:30|00:02:00", [0, 90, 180], "in seconds from 23:59:00"),
        ("11:59:00 AM|12:00:00 PM|1:00:00 PM", [0, 60, 3660], "in seconds from 11:59:00 AM"),
        ("14.3.2024;9:00:00|14.3.2024;9:00:10|14.3.2024;9:01:00", [0, 10, 60], "in seconds from 9:00:00"),
        ("14.3.2024;12:00|14.3.2024;18:00|16.3.2024;0:00", [0, 0.25, 1.5], "in days from 2024-03-14T12"),
    ],
)
def test_times_of_day_are_an_input(times, expected, note):
    body = "".join(f"{time};{y}\n" for time, y in zip(times.split("|"), [7, 5, 4], strict=True))
    fit = FitProblem(model=LINE, data="Log\n" + "day;" * (";" in times) + "time;level\n" + body)
    assert points(fit) == points(fit.for_sharing()) == [expected, [7, 5, 4]]
    assert note in fit.notes()[0]


def test_a_time_that_is_observed_counts_from_zero():
    assert points(FitProblem(model=LINE, data="x,y\n20,3:45\n30,4:00\n50,4:40"))[1] == [225, 240, 280]


@pytest.mark.parametrize(
    "data",
    [
        "10:11:12\n" + CSV,
        "x,y,note\n" + rows("{x},{y},1 2"),
        "t,dt,V,dV\n" + rows("{x},0.1,{y},0.5"),
        "Length,4,,3,7.5\n,,,5,10.9\n,,,6,13.2\n,,,10,18.8",
        "Time (s): 1,0\n" + rows("{x},0\t-{y}").replace(".", ",").replace("\t-", "\t"),
        "x,y\n" + rows("{x},{y} ± 0.2"),
        "x,y\n3,75×10⁻¹\n5,1.09 x 10^1\n6,1.32*10^1\n10,188·10^(-1)",
    ],
)
def test_what_instruments_and_lab_books_add_is_passed_over(data):
    assert points(FitProblem(model=LINE, data=data)) == POINTS


@pytest.mark.parametrize(
    ("model", "data"),
    [
        ("F = k*x", "Force (N),Extension (m)\n" + rows("{y},{x}")),
        ("y = a*t", "Level,Time\n" + rows("{y},{x}")),
        ("V = I*R", "Voltage,Current\n" + rows("{y},{x}")),
        ("T = 2π√(L/g)", "Trial,Length,Period\n" + rows("{n},{x},{y}")),
        (LINE, "m,Δm,F\n" + rows("{x},0.{x},{y}")),
        (LINE, "Level,Clock\n" + rows("{y},0:{x:02}")),
        (LINE, "m,±,F\n" + rows("{x},0.{x},{y}")),
        (LINE, "Run,m,F\n1,3,7.5\n1,5,10.9\n2,6,13.2\n2,10,18.8"),
        (LINE, "Time,Level,Other\n" + rows("0:{x:02},{y},{x}")),
    ],
)
def test_headers_that_speak_against_the_order_raise_a_question(model, data):
    with pytest.raises(AmbiguousError) as asked:
        FitProblem(model=model, data=data).objective()
    assert points(FitProblem(model=model, data=data, **asked.value.answers[0].settings)) == POINTS


@pytest.mark.parametrize(
    ("model", "parameters"),
    [
        ("y = A*exp(-(x-xc)^2) + bg", "A bg xc"),
        ("y = Top/(1 + EC50/x)", "EC50 Top"),
        ("T(t) = Ta + b exp(-kt)", "Ta b k"),
        ("y = ax^2 + b*sin(wx)", "a b w"),
        ("y = a*x + b + ab", "a b"),
    ],
)
def test_a_model_s_constants_keep_their_names(model, parameters):
    assert FitProblem(model=model, data=CSV).summary().parameters == tuple(parameters.split())


def test_format_1_keeps_the_factors_of_such_a_name():
    problem = {"kind": "fit", "model": "y = EC50*x/(KD + x)", "data": CSV}
    scene = read_scene({"v": 1, "problem": problem, "start": [1, 2, 3, 4], "methods": [{"method": "gd"}]})
    assert tuple(scene.objective.variables) == ("C50", "D", "E", "K")


@pytest.mark.parametrize(
    ("model", "advice"), [("ln(y) = a*x + b", "left side is one name"), ("y = Vmax[x]/(Km+[x])", r"write Vmax\*")]
)
def test_a_textbook_s_model_is_refused_with_a_way_to_write_it(model, advice):
    with pytest.raises(thalweg.InputError, match=advice):
        FitProblem(model=model, data=CSV).objective()
