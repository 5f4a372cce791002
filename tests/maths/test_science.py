import pytest

from services.maths.schemas import Check
from services.maths.science.units import _NAMES, size_of
from tests.maths.test_verdicts import assert_decided_from_stem, verdict

# A stem, an answer that is proved, and answers that are disproved.
READ = [
    ("72 km/h=______m/s", "20", "259.2", "20 km/h"),
    ("2.5 平方米等于多少平方厘米？", "25000", "250"),
    (r"$0.8\,\mathrm{g/cm^3}=$______$\mathrm{kg/m^3}$", r"$0.8\times10^3$", "80"),
    ("配平化学方程式：Fe+O₂→Fe₃O₄", "3Fe+2O₂=Fe₃O₄", "6Fe+4O₂=2Fe₃O₄", "Fe+2O₂=Fe₃O₄", "Fe₃O₄=3Fe+2O₂"),
    ("配平：__Al+__H2SO4=__Al2(SO4)3+__H2↑", "2，3，1，3", "1，3，1，3"),
    ("配平离子方程式：Fe³⁺+Cu=Fe²⁺+Cu²⁺", "2Fe³⁺+Cu=2Fe²⁺+Cu²⁺", "Fe³⁺+Cu=Fe²⁺+Cu²⁺"),
    (r"$\mathrm{Ca(OH)_2}$ 的相对分子质量是", "74", "57"),
    ("CuSO4·5H2O 的摩尔质量为", "250 g/mol", "160 g/mol", "250 g"),
    ("CuO 的相对分子质量是（相对原子质量：O-16 Cu-63.5）", "79.5", "81"),
    ("NH4NO3 中氮元素的质量分数为", "35%", "17.5%"),
    ("H2O 中 H 的质量分数为（结果保留一位小数）", "11.1%", "11%", "12.5%"),
    ("9 g H2O 的物质的量是", "0.5 mol", "2 mol"),
    ("根据反应 2H2+O2=2H2O，4 g H2 完全反应，生成 H2O 的质量是______g", "36", "18"),
]
CAR = "汽车以 72 km/h 的速度行驶 5 s，"
DISTANCE = {"exprs": ["72[km/h]*5[s]"]}
RUN = "小明 13 s 跑了 100 m，"
SPEED = {"exprs": ["s/t"], "assume": ["s=100[m]", "t=13[s]"]}


@pytest.mark.parametrize("case", READ, ids=range(len(READ)))
def test_right_answers_pass_and_wrong_ones_fail(case):
    assert_decided_from_stem(*case)


@pytest.mark.parametrize(
    ("stem", "answer"),
    [
        ("20 ℃=______K", "20"),
        ("3 kg=______m", "3"),
        ("配平：C+O2=CO+CO2", "3C+2O2=2CO+CO2"),
        ("配平：H2+O2=NaCl", "1，1，1"),
        ("配平：H2+O2=H2O", "H2+O2=H2O2"),
        ("配平：H2+O2=H2O", "2H2+1O2=2H2O"),
        ("配平：4H2+__O2=__H2O", "4H2+2O2=4H2O"),
        ("0.33 mol H2O 的质量是多少（结果保留一位小数）", "0.0 kg"),
        ("CuO 的相对分子质量是", "79.5"),
        ("C02 的相对分子质量是", "24"),
        ("Xy2 的相对分子质量是", "2"),
        ("根据反应 2H2+O2=2H2O，4 g H2 完全反应，生成 O2 的质量是______g", "32"),
    ],
)
def test_what_is_not_understood_is_neither_passed_nor_failed(stem, answer):
    assert verdict(stem, answer) == "degrade", stem


@pytest.mark.parametrize(
    ("stem", "check", "answers"),
    [
        (
            CAR + "求路程。",
            DISTANCE,
            {"100 m": "pass", "0.1千米": "pass", "360 m": "fail", "100 s": "fail", "100": "degrade"},
        ),
        (CAR + "路程是______km。", DISTANCE, {"0.1": "pass", "100": "fail", "100 m": "degrade"}),
        (CAR + "求路程。", {"exprs": ["72[m/s]*5[s]"]}, {"360 m": "degrade"}),
        (CAR + "求路程。", {"exprs": ["72[km/h]+5[s]"]}, {"25 m": "degrade"}),
        (CAR + "求路程。", {"exprs": ["72[km/h]"]}, {"20 m/s": "degrade"}),
        (RUN + "求速度。", SPEED, {"7.7 m/s": "degrade", "7.2 m/s": "fail"}),
        (
            RUN + "速度约为",
            SPEED,
            {"7.7 m/s": "pass", "27.7 km/h": "pass", "7.6 m/s": "degrade", "77 m/s": "fail"},
        ),
        (
            RUN + "求速度（保留两位有效数字）。",
            SPEED,
            {"7.7 m/s": "pass", "7.69 m/s": "fail", "7.70 m/s": "fail", "7.6 m/s": "fail"},
        ),
        (RUN + "估算速度。", SPEED, {"10 m/s": "degrade", "100 m/s": "fail"}),
        (RUN + "求速度（精确到最小刻度）。", SPEED, {"7.7 m/s": "degrade"}),
        (
            "把 2 kg 水加热 30 ℃，比热容是 4.2×10³ J/(kg·℃)，吸热多少？",
            {"exprs": ["4.2*10^3[J/(kg*℃)]*2[kg]*30[℃]"]},
            {"2.52×10⁵ J": "pass", "252 kJ": "pass", "252 J": "fail"},
        ),
        (
            "煅烧 50 t 碳酸钙，能得到多少吨氧化钙？",
            {"exprs": ["50[t]/M(CaCO3)*nu(CaO)/nu(CaCO3)*M(CaO)"], "assume": ["CaCO3=CaO+CO2"]},
            {"28": "pass", "22": "fail"},
        ),
    ],
)
def test_a_quantity_is_converted_and_rounded_as_the_stem_asks(stem, check, answers):
    check = Check(kind="quantity", **check)
    assert {answer: verdict(stem, answer, check=check) for answer in answers} == answers


def test_a_check_balances_the_equation_that_the_words_describe():
    check = Check(kind="balance", exprs=["P+O2=P2O5"])
    assert verdict("写出磷燃烧的化学方程式。", "4P+5O2=点燃=2P2O5", check=check) == "pass"
    assert verdict("请完成：S+O2=SO2", "4P+5O2=2P2O5", check=check) == "degrade"


def test_every_listed_unit_has_an_exact_size():
    assert all(size_of(name).as_coeff_Mul()[0].is_Rational for name in _NAMES)
    assert size_of("kW·h") == size_of("千瓦时") == 3_600_000 * size_of("N*m")
    assert size_of("mA") * size_of("kΩ") == size_of("V")
