"""The one settings file, fed by the environment. With none set, everything lives in HOOKED_HOME."""

import os
import secrets
from pathlib import Path
from typing import Any

from django.utils.csp import CSP

from analysis.files.home import home
from hooked import environment

HOME = home()
_PACKAGE = Path(__file__).resolve().parent
# static/, templates/ and locale/ are inside the package in a wheel, and beside it in a checkout.
ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent


def _generated_key(path: Path) -> str:
    """The key in `path`, made if need be. Of two processes that start at once, both get the first's."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.{os.getpid()}")
        draft.touch(mode=0o600)
        draft.write_text(secrets.token_urlsafe(50))
        try:
            path.hardlink_to(draft)
        except FileExistsError:
            pass
        finally:
            draft.unlink()
    return path.read_text().strip()


SECRET_KEY = os.environ.get("HOOKED_SECRET_KEY") or _generated_key(HOME / "secret-key")
DEBUG = False
SITE_URL, _host = environment.site()
HOSTS = tuple(f"{_host} {os.environ.get('HOOKED_HOSTS', '')}".replace(",", " ").split())
# With none, operations/hosts.py admits only local names and IP addresses, which Django has no pattern for.
ALLOWED_HOSTS = HOSTS or ["*"]
CSRF_TRUSTED_ORIGINS = [SITE_URL] if SITE_URL else []
if SITE_URL.startswith("https"):
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
    # These two ask for HSTS on subdomains, which may be other people's sites.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

PROXIES = environment.proxies()
REDIS_URL = environment.redis_url()
RATE_LIMITS = environment.choice("HOOKED_RATE_LIMITS", "on", "off") == "on"
CLIP_SENDER = environment.clip_sender()
DATA_UPLOAD_MAX_MEMORY_SIZE = 2_500_000  # of any request to the admin but an upload of audio

INSTALLED_APPS = [
    "hooked.staff",
    "hooked.live",
    "hooked.research",
    "hooked.game",
    "hooked.experiments",
    "hooked.catalogue",
    "hooked.jobs",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "drf_spectacular",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "hooked.static_files.StaticFiles",
    "hooked.operations.rates.RateLimits",
    "hooked.operations.middleware.secure_cookies",
    "hooked.operations.middleware.Outages",
    "hooked.operations.middleware.ContentPolicy",
    "hooked.operations.middleware.Sessions",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "hooked.operations.middleware.Logins",
    "hooked.operations.middleware.Messages",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

ROOT_URLCONF = "hooked.urls"
ASGI_APPLICATION = "hooked.asgi.application"
LOGIN_URL = "admin:login"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.csp",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

_database: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(HOME / "hooked.sqlite3")}
if _url := os.environ.get("DATABASE_URL"):
    _database = environment.database(_url)
_database["CONN_MAX_AGE"] = None  # opening a connection costs more than a whole trial
if _database["ENGINE"].endswith("sqlite3"):
    _database["OPTIONS"] = {
        # A deferred transaction that starts to write fails at once instead of waiting its turn.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; "
        "PRAGMA journal_size_limit=67108864",
    }
else:
    # A database host that has vanished must not hold a thread for the system's default of many minutes.
    _database["OPTIONS"] = {"connect_timeout": 5, "tcp_user_timeout": 15_000} | _database.get("OPTIONS", {})
DATABASES = {"default": _database}

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

LANGUAGE_CODE = "en"
LANGUAGES = [
    ("en", "English"),
    ("nl", "Nederlands"),
    ("pt", "Português"),
    ("tr", "Türkçe"),
    ("zh-hans", "中文"),
]
LOCALE_PATHS = [ASSETS / "locale"]
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # so that nobody has to run collectstatic
MEDIA_ROOT = HOME / "files"  # private: no route serves this folder
if _store := environment.object_store():
    STORAGES = {
        "default": {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": _store},
        "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    }
_clip_origins = [_store["endpoint_url"]] if _store and CLIP_SENDER == "store" else []

SECURE_CSP = {
    "default-src": [CSP.SELF],
    "script-src": [CSP.SELF, CSP.NONCE],
    "style-src": [CSP.SELF, CSP.NONCE],
    "img-src": [CSP.SELF, "data:", "blob:"],
    "media-src": [CSP.SELF, "data:", "blob:", *_clip_origins],
    "connect-src": [CSP.SELF, *_clip_origins],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["rest_framework.authentication.SessionAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAdminUser"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Hooked",
    "DESCRIPTION": "Play the game, and fetch its data.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "POSTPROCESSING_HOOKS": ["hooked.game.api.schema.add_components"],
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "hooked.operations.logs.Impersonal"}},
    "filters": {"unrepeated": {"()": "hooked.operations.logs.Unrepeated"}},
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["unrepeated"]}
    },
    "loggers": {
        "django": {"handlers": ["stderr"], "level": "ERROR"},
        "hooked": {"handlers": ["stderr"], "level": "INFO"},
    },
}
