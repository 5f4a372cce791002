"""Every setting, read from the environment or `.env`. docs/settings.md is generated from this file."""

import os
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from platformdirs import user_data_path
from pydantic import AfterValidator, Field, HttpUrl, NonNegativeFloat, SecretStr, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict
from sqlalchemy import URL

Place = Annotated[Path, AfterValidator(Path.expanduser)]
Address = Annotated[str, AfterValidator(lambda text: str(HttpUrl(text)).rstrip("/"))]


def _named(variable: str, default: Any, description: str, **limits: Any) -> Any:
    """A setting whose variable does not start with TEACHDESK_."""
    return Field(default, validation_alias=variable, description=description, **limits)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="TEACHDESK_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        populate_by_name=True,
        hide_input_in_errors=True,
    )

    home: Place = Field(
        default_factory=lambda: user_data_path("teachdesk", appauthor=False),
        description="The data folder. By default the platform's user data folder.",
    )
    database_url: str | None = Field(
        None, description="A `postgresql://` or `sqlite:///` URL. By default SQLite in the data folder."
    )
    timezone: ZoneInfo = Field(
        ZoneInfo("Asia/Shanghai"), description="The school's time zone: every date and 'today' is in it."
    )
    school_name: str = Field("", max_length=40, description="Printed above the title of a paper.")
    public_url: Address | None = Field(
        None,
        description="The address users reach, such as `https://desk.example.edu`: the base of links. "
        "Needed behind a proxy. Setting it ends single-teacher mode.",
    )
    oauth: bool = Field(
        True, description="Offer OAuth to MCP clients. Turn it off if a client then ignores its fixed token."
    )
    import_dirs: Annotated[list[Place], NoDecode] = Field(
        [], description="Folders whose files HTTP callers may name by path, separated as in `PATH`."
    )
    user: str | None = Field(
        None, description="The account that stdio and the command line act as. By default the admin."
    )
    demo: bool = Field(False, description="Serve the demo school from its own database.")
    mcp_view: str = _named("TEACHER_MCP_ROLE", "all", "The view that stdio and `/mcp` itself offer.")

    schedule_direct_success: bool = _named(
        "SCHEDULE_DIRECT_SUCCESS", False, "A class change succeeds at once, without review."
    )
    auto_approve: bool = Field(False, description="Approve a pending class change after its 180 seconds.")
    absence_charge: Decimal = Field(
        Decimal(1), ge=0, le=1, description="The share of a lesson's hours that an absence costs."
    )

    partial_credit: Literal["none", "half", "proportional"] | NonNegativeFloat = Field(
        "half",
        description="What a partly right 多选 earns where the paper does not say: `none`, `half`, "
        "`proportional` or a number of marks.",
    )

    corpus_path: Place | None = Field(
        None, description="The classics corpus, when it was built elsewhere. By default in the data folder."
    )
    storyextractor_db: Place | None = _named(
        "STORYEXTRACTOR_DB",
        None,
        "The same, if the file is a corpus that teachdesk built; else it is ignored.",
    )
    corpus_mirror: Address = Field(
        "https://raw.githubusercontent.com",
        description="Where the classics' source files are downloaded from.",
    )
    corpus_auto_build: bool = Field(
        True, description="Download and build the corpus when a tool first needs it."
    )

    ajg_data_path: Place | None = _named(
        "AJG_DATA_PATH", None, "A journal list to use in place of any imported one."
    )
    browser: str | None = Field(None, description="Chrome, Edge or Chromium, when it is not found by itself.")
    scholar_profile: Place | None = _named(
        "SCHOLAR_LABS_BROWSER_PROFILE",
        None,
        "The browser profile for Scholar Labs. By default in the data folder.",
    )
    scholar_timeout: float = Field(
        300, gt=0, description="Seconds after which a Scholar search returns what it has."
    )
    scholar_url: Address = Field("https://scholar.google.com", description="Google Scholar's address.")
    openalex_url: Address = Field("https://api.openalex.org", description="OpenAlex's address.")
    openalex_api_key: SecretStr | None = _named(
        "OPENALEX_API_KEY", None, "A free key raises OpenAlex's daily allowance."
    )
    crossref_url: Address = Field("https://api.crossref.org", description="Crossref's address.")
    crossref_mailto: str | None = Field(
        None, description="An e-mail address, sent to Crossref for better service."
    )

    zju_base_url: Address = _named(
        "ZJU_MCP_BASE_URL", "https://person.zju.edu.cn", "The faculty site's address."
    )
    zju_host: str = _named(
        "ZJU_MCP_HOST", "127.0.0.1", "Where `teachdesk mcp --view faculty` listens over HTTP."
    )
    zju_port: int = _named("ZJU_MCP_PORT", 8000, "Its port, unless `--port` is given.", ge=1, le=65535)
    zju_request_timeout: float = _named("ZJU_MCP_REQUEST_TIMEOUT", 15, "Seconds for one request to it.", gt=0)
    zju_call_timeout: float = _named(
        "ZJU_MCP_CALL_TIMEOUT", 45, "Seconds for all of a call's requests.", gt=0
    )
    zju_request_interval: float = _named(
        "ZJU_MCP_REQUEST_INTERVAL", 0.5, "Seconds between requests, across all workers.", ge=0
    )
    zju_concurrency: int = _named("ZJU_MCP_CONCURRENCY", 2, "Requests at once, across all workers.", ge=1)
    zju_retries: int = _named("ZJU_MCP_RETRIES", 1, "Further tries after a transient failure.", ge=0)
    zju_max_response_bytes: int = _named(
        "ZJU_MCP_MAX_RESPONSE_BYTES", 5_000_000, "The largest reply, after decompression.", gt=0
    )
    zju_cache_retention_hours: float = _named(
        "ZJU_MCP_CACHE_RETENTION_HOURS", 168, "How long a read page is kept.", gt=0
    )
    zju_snapshot_ttl_hours: float = _named(
        "ZJU_MCP_SNAPSHOT_TTL_HOURS", 24, "How long a paging cursor works.", gt=0
    )
    zju_app_key: str = _named(
        "ZJU_MCP_APP_KEY", "50634610756a4c0e82d5a13bb692e257", "The site's public key for signing searches."
    )
    zju_salt: str = _named(
        "ZJU_MCP_SALT", "1f11192bd9d14a09b29fc59d556e24e3", "Its public salt; every visitor is sent both."
    )
    zju_fulltext_path: str | None = _named(
        "ZJU_MCP_FULLTEXT_PATH", None, "The path of the site's full-text search, which is not known."
    )
    zju_fulltext_params: str = _named(
        "ZJU_MCP_FULLTEXT_PARAMS",
        "q={query}",
        "Its parameters besides page, size and lang, as a query string.",
    )

    @field_validator("import_dirs", mode="before")
    @classmethod
    def _split_folders(cls, value: object) -> object:
        return [part for part in value.split(os.pathsep) if part] if isinstance(value, str) else value

    @property
    def active_database_url(self) -> str:
        """The database in use. The demo never gets the real one."""
        if self.database_url and not self.demo:
            return self.database_url
        file = self.home / ("demo.db" if self.demo else "teachdesk.db")
        return URL.create("sqlite", database=str(file)).render_as_string()


def variable_of(field: str) -> str:
    """The environment variable behind a field of Settings."""
    alias = Settings.model_fields[field].validation_alias
    return alias if isinstance(alias, str) else f"TEACHDESK_{field.upper()}"
