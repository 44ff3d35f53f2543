repo:
  namespace: gbench
  api: v2.0
