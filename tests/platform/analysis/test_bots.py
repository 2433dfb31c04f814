import numpy as np
import pandas as pd
import pytest

from swaygraph.analysis.bots import implausible_accounts
from swaygraph_loaders.frames import snapshot_of
from tests.helpers import with_bot


def suspects(actions, trusted=()):
    history = snapshot_of(actions=actions).history()
    return implausible_accounts(history, pd.Index(trusted, dtype="str")).to_dict()


def test_an_account_that_is_first_on_everything_is_found_unless_trusted(town):
    assert suspects(town.actions) == {}
    assert list(suspects(with_bot(town)["actions"])) == ["bot"]
    assert suspects(with_bot(town)["actions"], trusted=["bot"]) == {}


def test_one_bot_does_not_hide_another(town):
    planted = with_bot(town)["actions"].query("user == 'bot'")[::2]
    sooner = planted.assign(user="sooner", time=planted["time"] - pd.Timedelta(hours=1))
    assert set(suspects(pd.concat([town.actions, planted, sooner]))) == {"bot", "sooner"}


def test_doing_everything_or_far_too_much_is_enough(town):
    late = town.actions["time"].max()
    everything = pd.DataFrame({"user": "all", "item": town.items["item"], "time": late})
    flood = pd.DataFrame({"user": "flood", "item": np.arange(5000), "time": late})
    assert set(suspects(pd.concat([town.actions, everything, flood]))) == {"all", "flood"}


@pytest.mark.parametrize("name", ["gowalla", "foursquare-nyc", "ciao", "meetup"])
def test_no_real_heavy_user_is_flagged(data, name):
    assert suspects(data / name / "actions.csv.gz") == {}


def test_a_hub_who_follows_their_many_friends_is_no_bot():
    friends = np.arange(3000)
    theirs = pd.DataFrame(
        {"user": friends.repeat(4), "item": np.arange(12000), "time": "2024-01-01"}
    )
    actions = pd.concat([theirs, theirs[::4].assign(user="hub", time="2024-01-02")])
    others = theirs.assign(user=theirs["user"][::-1].to_numpy(), time="2024-01-03")
    actions = pd.concat([actions, others]).astype({"user": "str"})
    assert list(suspects(actions)) == ["hub"]
    history = snapshot_of(actions=actions, friends=pd.DataFrame({"user": "hub", "friend": friends}))
    assert implausible_accounts(history.history(), pd.Index([])).empty
