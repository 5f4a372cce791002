import pytest

from tests.support.desk import free_port, run_cli


def test_doctor_shakes_hands_and_says_what_to_fix(desk):
    teacher = desk.user("李老师")
    refused = desk.cli("doctor", desk.url)
    assert refused.returncode == 1
    assert "--token" in refused.stdout
    assert "/mcp offers" in desk.cli("doctor", desk.url, "--token", teacher.token).stdout
    assert "teachdesk serve" in desk.cli("doctor", f"127.0.0.1:{free_port()}").stdout


@pytest.mark.parametrize(
    ("options", "arguments", "named"),
    [
        ({"timezone": "Mars/Olympus"}, ["doctor"], "TEACHDESK_TIMEZONE"),
        ({"database_url": "mysql://x"}, ["user", "list"], "TEACHDESK_DATABASE_URL"),
        ({"user": "nobody"}, ["mcp"], "TEACHDESK_USER"),
        ({}, ["mcp", "--view", "ofice"], "office"),
    ],
)
def test_a_wrong_setting_is_named_without_a_traceback(tmp_path, options, arguments, named):
    run = run_cli({"home": tmp_path} | options, *arguments)
    assert run.returncode == 1
    assert named in run.stderr
    assert "Traceback" not in run.stderr


def test_demo_leaves_the_real_database_alone(make_desk, tmp_path):
    real = tmp_path / "real.db"
    assert make_desk(demo=True, database_url=f"sqlite:///{real}").http.get("/").status_code == 200
    assert not real.exists()
