"""Django's settings that are the same for every server. `startup` adds the rest.

After a change to the models: django-admin makemigrations web --settings judge.web.settings
"""

INSTALLED_APPS = ["django.contrib.sessions", "judge.web"]
MIDDLEWARE = [
    "judge.web.http.gate.Sessions",
    "judge.web.http.gate.Gate",
    "django.middleware.csrf.CsrfViewMiddleware",
]
ROOT_URLCONF = "judge.web.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
USE_I18N = False
TIME_ZONE = None  # any other value would change the time zone of the whole process
LOGGING_CONFIG = None

PASSWORD_HASHERS = ["django.contrib.auth.hashers.ScryptPasswordHasher"]
CSRF_COOKIE_HTTPONLY = True
CSRF_FAILURE_VIEW = "judge.web.http.gate.stale_form"

# The listener bounds a request. Within that, an upload stays in memory and so leaves no file behind.
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.MemoryFileUploadHandler"]
FILE_UPLOAD_MAX_MEMORY_SIZE = 2**25
DATA_UPLOAD_MAX_MEMORY_SIZE = 2**25
DATA_UPLOAD_MAX_NUMBER_FILES = 200
