"""Every rule, by id."""

from . import dcnv2

RULES = {rule.id: rule for family in (dcnv2.RULES,) for rule in family}
