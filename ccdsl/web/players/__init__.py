"""The players' screens, and the GM's page of links to them."""
