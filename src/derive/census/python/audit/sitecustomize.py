"""Starts the audit hook, and then the `sitecustomize` module that this one hides."""

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

import trueup_audit

trueup_audit.start()

_others = [it for it in sys.path if os.path.abspath(it) != trueup_audit.FOLDER]
_hidden = PathFinder.find_spec("sitecustomize", _others)
if _hidden is not None and _hidden.loader is not None:
    sys.modules["sitecustomize"] = module_from_spec(_hidden)
    _hidden.loader.exec_module(sys.modules["sitecustomize"])
