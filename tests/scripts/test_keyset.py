"""What a rotated set of keys must look like before it is published."""

import pytest

import keyset

OLD, OTHER = keyset.generate(), keyset.generate()
ROTATED = {"0": OTHER["0"], "2": OLD["2"], "3": OLD["0"]}


def test_one_rotation_passes_and_promotes_the_staged_key():
    keyset.validate_rotation(OLD, ROTATED)
    assert keyset.primary(ROTATED) == OLD["0"]


@pytest.mark.parametrize(
    ("new", "why"),
    [
        ({}, "needs key 0"),
        ({**ROTATED, "03": OTHER["1"]}, "named by numbers"),
        ({**ROTATED, "0": "short"}, "not 32 bytes"),
        ({**ROTATED, "0": OLD["2"]}, "two keys are equal"),
        (OLD, "not the old staged key"),
        (OTHER, "not the old staged key"),
        ({"0": OTHER["0"], "3": OLD["0"]}, "old primary key is gone"),
        ({**ROTATED, "1": OTHER["1"]}, "not the one new key"),
    ],
)
def test_anything_else_is_rejected(new, why):
    with pytest.raises(keyset.KeysError, match=why):
        keyset.validate_rotation(OLD, new)


def test_keys_are_ordered_by_number_and_a_restored_one_only_decrypts():
    keys = {"0": OLD["0"], "9": OLD["1"], "10": OLD["2"]}
    restored = keyset.with_secondary(keys, [OTHER["1"]])
    assert keyset.primary(keys) == keyset.primary(restored) == OLD["2"]
    assert (restored["0"], restored["1"]) == (OLD["0"], OTHER["1"])
