// All from the count store, so it is instant at any size.
RETURN COUNT { (:User) } AS users, COUNT { ()-[:ACTED_ON]->() } AS actions,
       COUNT { ()-[:FRIEND]->() } AS friends, COUNT { ()-[:FOLLOWS]->() } AS follows
