"""Real commits with one caller left behind, judged by the language's own checker."""
