#!/usr/bin/env python3
import adapter

SETTINGS = {'start': 'source/validate.py',
 'files': ['source/validate.py'],
 'role': 'validator',
 'args': [],
 'args_by_group': {}}
raise SystemExit(adapter.main(SETTINGS))
