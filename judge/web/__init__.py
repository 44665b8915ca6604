"""`judge serve`: accounts, the database, the queue and the routes. It needs the extra `server`.

Every rule about grades comes from the packages below, so the server and `judge grade` cannot disagree.
`hosting.startup` sets Django up, and must run before any module that uses the models is imported. `views/` holds the
routes, and `http.gate` stands in front of them all.
"""
