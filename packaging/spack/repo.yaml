repo:
  namespace: hookline
