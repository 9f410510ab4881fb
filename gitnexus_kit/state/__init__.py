"""What the kit keeps under the git folder and in the user's folders."""
