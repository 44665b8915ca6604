"""Gathers the `routes` of every module in views/."""

from importlib import import_module
from pkgutil import iter_modules

from judge.web import views
from judge.web.http import gate

urlpatterns = [
    pattern
    for module in iter_modules(views.__path__)
    for pattern in import_module(f"{views.__name__}.{module.name}").routes.patterns
]
handler400 = gate.bad_request
handler404 = gate.no_route
handler500 = gate.our_fault
