import json
import re
import runpy
from pathlib import Path

import pytest

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.dispatch.answers import answer, refusal, whole_result
from thalweg.protocol.translation import json_in, multilingual_json, translated, translations
from thalweg.runs.result import to_json

SCRIPT = runpy.run_path(str(Path(__file__).parents[1] / "scripts" / "translations.py"))
BOWL = {"problem": "x^2 + 10y^2", "start": [3, 1], "methods": ["newton"]}
every_language = pytest.mark.parametrize("language", list(translations()))


@pytest.fixture(scope="module")
def english():
    return set(SCRIPT["english"]())


def replies(**message):
    try:
        return [json.loads(reply) for each in answer(message) for reply in each.replies]
    except InputError as error:
        return [json.loads(refusal(message, error))]


def verdict(**envelope):
    return [reply for reply in replies(type="run", scene=BOWL, **envelope) if reply.get("verdict")][-1]["verdict"]


@every_language
def test_nothing_is_missing(english, language):
    assert english - {text for text, words in translations()[language].items() if words} == set()


@every_language
def test_nothing_is_unused(english, language):
    assert translations()[language].keys() - english == set()


@every_language
def test_the_placeholders_match(language):
    find = re.compile(r"\{[^{}]*\}").findall
    assert [pair for pair in translations()[language].items() if set(find(pair[0])) != set(find(pair[1]))] == []


def test_strings_are_found_however_they_are_laid_out():
    python = 'Text(\n"a {x} "\n"b", x=Text("c" if n else "d"))\nprint("no")'
    assert set(SCRIPT["in_python"](python)) == {"a {x} b", "c", "d"}
    javascript = """t(\n"a \\"b\\"", {})\n`${t('c')}`; split("no"); t(name)\n// t("no")"""
    assert list(SCRIPT["in_javascript"](javascript)) == ['a "b"', "c"]


def test_a_verdict_is_translated_with_all_its_parts():
    assert verdict(language="zh") == {"kind": "minimum", "message": "经 1 步到达极小点 (0, 0)。"}


@pytest.mark.parametrize("language", ["en", "fr", None, ["zh"]])
def test_any_other_language_is_english(language):
    assert verdict(language=language) == verdict()
    assert verdict()["message"] == "Reached a minimum at (0, 0) in 1 step."


def test_a_whole_result_stays_english():
    *_, last = whole_result(BOWL | {"view": {"language": "zh"}})
    assert json.loads(last.replies[0])["runs"][0]["verdict"] == verdict()


@pytest.mark.parametrize(
    ("method", "ending"),
    [
        ({"method": "gd", "rate": -1}, "rate”应大于 0。"),
        ({"method": "gd", "rate": "fast"}, "rate”应是一个数。"),
        ({"method": "steepest", "line_search": "x"}, "line_search”应是 'exact', 'wolfe' 或 'backtracking'。"),
        ({"method": "gauss_newton"}, "高斯-牛顿法只适用于数据拟合。"),
    ],
)
def test_refusals_are_translated(method, ending):
    (refused,) = replies(type="run", scene=BOWL | {"methods": [method]}, language="zh")
    assert refused["error"]["message"].endswith(ending)


def test_the_users_own_words_and_unknown_sentences_stay():
    assert translated(Text("{name} is defined twice.", name="steps"), "zh") == "steps 定义了两次。"
    assert translated(Text("Leap {far}.", far=Text("too far")), "zh") == "Leap 太远."


def test_only_texts_change():
    value = {"plain": "a minimum", "numbers": (1, 2.5, None)}
    assert json_in("zh", value) == multilingual_json(value) == to_json(value)
    assert json.loads(multilingual_json([Text("a minimum")]))[0]["languages"]["zh"] == "极小点"
