"""The main screen and its dialogs. A dialog is imported when it is first opened."""
