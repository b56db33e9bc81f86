add_library(hookline_compare STATIC
  amount.c blame.c change.c choice.c comparison.c digest.c gate.c inlining.c lead.c ledger.c
  likeness.c markdown.c matching.c paths.c placing.c quantities.c reading.c rows.c statistics.c
  survey.c text.c)
hookline_tool_code(hookline_compare)
target_link_libraries(hookline_compare PUBLIC hookline_views m)
