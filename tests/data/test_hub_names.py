import pytest

from hf_absa.data.data_names import is_hub_dataset


@pytest.mark.parametrize("name", ["owner/name", "owner/name:config"])
def test_a_hub_name(name):
    assert is_hub_dataset(name)


@pytest.mark.parametrize("name", ["owner/name:", "owner/name:a/b", "owner/name:a b", "owner/name:a:b", "owner/a.csv"])
def test_not_a_hub_name(name):
    assert not is_hub_dataset(name)
