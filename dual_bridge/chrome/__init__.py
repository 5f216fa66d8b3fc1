"""The browser, over the DevTools Protocol."""
