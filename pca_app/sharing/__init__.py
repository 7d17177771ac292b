"""Share links, stored shares and saved analyses."""
