import numpy as np
import pandas as pd
import pytest

from swaygraph.campaigns.arms import Campaigns
from swaygraph.campaigns.exposure import Edges
from swaygraph.errors import InputError
from swaygraph_jobs.targeting.spillover import predicted_spillover
from tests.helpers import table


def test_the_edges_predict_a_multiple_of_the_direct_effect():
    """Each of the audience starts a chain of two, who come anyway half of the time."""
    chains = Edges(np.arange(200), np.arange(200) + 100, np.full(200, 0.8))
    direct = np.array([20.0, -5, 40])
    predicted = predicted_spillover(chains, np.full(300, 0.5), np.ones(100, bool), direct)
    assert predicted == pytest.approx(np.array([20, 0, 40]) * (0.4 + 0.4**2), rel=0.02)


def test_imported_arms_are_measured_with_no_run(graph, command, tmp_path):
    """Each of 200 has one follower. Of the 100 invited, 60 come, and 40 of those bring theirs."""
    hosts, fans = ([f"{role}{n:03}" for n in range(200)] for role in ("host", "fan"))
    follows = pd.DataFrame({"follower": fans, "followee": hosts, "since": "2025-01-01"})
    follows.loc[200] = fans[0], hosts[1], "2025-06-05"  # who met at the gig
    sales = pd.DataFrame({"user": hosts[:60] + fans[:40], "amount": [30] * 60 + [None] * 40})
    sales = sales.assign(time="2025-06-02", status="yes")
    others = table(f"""\
        user,amount,time,status
        {hosts[0]},500,2025-05-28,yes
        {hosts[0]},,2025-05-29,cancelled
        {hosts[199]},30,2025-06-02,yes
        {hosts[199]},,2025-06-03,cancelled
        {fans[0]},5,2025-06-06,cancelled
        {fans[0]},,2025-06-07,yes""")
    items = table("item,price\ngig,10")
    graph.load(follows=follows, items=items, actions=pd.concat([sales, others]).assign(item="gig"))
    arms = pd.DataFrame({"user": hosts, "held_out": np.arange(200) >= 100})
    for faulty, message in (
        (arms.replace("host007", "typo"), "1 of the 200 users in the arms are not in the graph"),
        (arms[:100], "need both"),
        (arms.assign(stratum=arms["held_out"]), "No stratum has both arms"),
    ):
        with pytest.raises(InputError, match=message):
            graph.campaign("June", arms=faulty, item="gig")
    with pytest.raises(InputError, match="both --arms and --item"):
        graph.campaign("June", arms=arms)
    assert graph.campaigns().empty

    arms.to_csv(tmp_path / "arms.csv", index=False)
    said = command("campaign", "June", "--arms=arms.csv", "--item=gig").stdout
    assert "no prediction to test" in said
    row = graph.campaign("June", arms=arms, item="gig").iloc[0]
    planted = {"direct": 60, "spillover_inside": 0, "spillover_outside": 40, "total": 100}
    planted |= {"direct_revenue": 1_800, "spillover_revenue": 400, "total_revenue": 2_200}
    planted |= {"lift": 0.6, "direct_lift": 0.6, "spillover_outside_lift": 0.4}
    assert row[list(planted)].to_dict() == pytest.approx(planted, rel=0.01)
    assert 25 < row["spillover_low"] < row["spillover_high"] < 55
    assert graph.campaigns()["run"].isna().all()
    with pytest.raises(InputError, match="has other arms"):
        graph.campaign("June", arms=arms[1:], item="gig")


def test_a_campaign_keeps_the_edges_that_it_began_with(graph, town):
    graph.load(**town.tables)
    graph.refresh("ic-em", force=True)
    crowd = pd.DataFrame({"user": [f"new-{number}" for number in range(50)]})
    graph.load(users=crowd, items=table("item,kind,starts_at\ngig,event,2025-07-01"))
    invited = graph.audience("gig", campaign="May", holdout=0.5, clusters=True)[["user"]]
    with pytest.raises(InputError, match="with clusters True"):
        graph.audience("gig", campaign="May", holdout=0.5, clusters=False)
    graph.load(actions=invited[::2].assign(item="gig", time="2025-06-02"))
    before = graph.campaign("May")
    assert before.loc[0, ["drawn_by", "treated", "held_out"]].tolist() == ["cluster", 100, 100]
    assert 0 < before.at[0, "predicted_spillover_low"] < before.at[0, "predicted_spillover"]
    assert before.filter(like="revenue").isna().all(axis=None)

    graph.refresh("friend-count", force=True)
    assert graph.campaign("May").at[0, "predicted_spillover"] == before.at[0, "predicted_spillover"]
    # The second run has seen the sales, so an import takes the edges of the first.
    arms = graph.campaign_arms("May")
    copy = graph.campaign("copy", arms=arms, item="gig")
    assert copy.loc[0, "direct":].equals(before.loc[0, "direct":])
    with pytest.raises(InputError, match="were imported"):
        graph.audience("gig", campaign="copy")

    saved = Campaigns(graph.folder).find("May")
    user = saved.influences()["source"].mode()[0]
    held = graph.privacy_export(user)["campaigns"].iloc[0]
    assert held["influences"] == saved.influences().eq(user).sum(axis=None) > 0
    assert list(held.index[2:]) == ["held_out", "cluster", "stratum", "influences"]
    graph.privacy_opt_out(user)
    opted_out = graph.campaign("May")
    assert not opted_out.equals(before)
    graph.privacy_erase(user)
    assert not saved.influences().eq(user).any(axis=None)
    assert graph.campaign("May").equals(opted_out)
    again = graph.campaign("again", arms=arms, item="gig")
    assert again.loc[0, ["treated", "held_out"]].sum() == 199
