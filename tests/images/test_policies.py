"""forgec refuses exactly those seeded random rules that the real oslo.policy cannot parse."""

import json
import random
import subprocess

import pytest

from pod_files import diagnostics, example
from testbed import images, pins

CHECKS = ["role:a", "@", "!", "user_id:%(target.user.id)s", "'x':%(a)s", "http://a.test/%(b)s"]
NOISE = ["and", "OR", "not", "(", ")", "admin", "'a:b'", "(role:a", "role:a)", "not(role:a)", "\n"]
# oslo.policy logs what it fails to understand, and goes on.
READER = """
import json, logging, sys
from oslo_policy import _parser

failures = []
logging.getLogger("oslo_policy._parser").addFilter(failures.append)

def parses(rule):
    failures.clear()
    _parser.parse_rule(rule)
    return not failures

json.dump([parses(rule) for rule in json.load(sys.stdin)], sys.stdout)
"""


def valid_rule(dice, depth=3):
    if depth == 0 or dice.random() < 0.3:
        return dice.choice(CHECKS)
    left, right = valid_rule(dice, depth - 1), valid_rule(dice, depth - 1)
    return dice.choice([f"{left} and {right}", f"{left} or {right}", f"not {left}", f"({left})", f"( {left} )"])


def random_rule(dice):
    words = valid_rule(dice).split()
    for _ in range(dice.choice([0, 1, 1, 2])):
        at = dice.randint(0, len(words))
        words[at : at + dice.randint(0, 1)] = dice.choice([[], [dice.choice(NOISE)]])
    return " ".join(words)


@pytest.mark.parametrize(("service", "release"), [pair for pair in pins.releases() if pair[0] == "keystone"])
def test_a_rule_is_refused_exactly_if_oslo_policy_cannot_parse_it(service, release):
    dice, documents = random.Random(1), example(service, release)
    rules = {f"r{number}": random_rule(dice) for number in range(1000)}
    documents[0]["spec"]["services"][service]["policyOverrides"] = {"rules": rules}
    refused = {
        found["field"].split("[")[-1][:-1] for found in diagnostics(documents) if "cannot parse" in found["message"]
    }

    reader = [images.service_python(service, release), "-I", "-c", READER]
    done = subprocess.run(reader, input=json.dumps(list(rules.values())), capture_output=True, text=True, check=True)
    unparsed = {name for name, parses in zip(rules, json.loads(done.stdout), strict=True) if not parses}
    assert 200 < len(unparsed) < 800
    assert [rules[name] for name in refused ^ unparsed] == []
