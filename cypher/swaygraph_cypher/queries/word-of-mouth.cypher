// The share of actions and of revenue that is put down to friends: in all, by category and by month.
MATCH (run:Run) WHERE run.wordOfMouth_share IS NOT NULL
UNWIND range(0, size(run.wordOfMouth_share) - 1) AS row
RETURN run.wordOfMouth_share[row] AS share, run.wordOfMouth_low[row] AS low, run.wordOfMouth_high[row] AS high,
       run.wordOfMouth_by[row] AS by, run.wordOfMouth_group[row] AS group,
       run.wordOfMouth_actions[row] AS actions, run.wordOfMouth_together[row] AS together,
       run.wordOfMouth_revenue_share[row] AS revenue_share, run.wordOfMouth_revenue_low[row] AS revenue_low,
       run.wordOfMouth_revenue_high[row] AS revenue_high, run.wordOfMouth_revenue[row] AS revenue
ORDER BY row
