"""Horizon in headless Chromium. It runs in the node, reads its orders from standard input, and prints JSON.

The orders are `url`, `user`, `password`, and the `pages` to open, which are all panels if that is null.
"""

import json
import sys

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

PANELS = "return [...document.querySelectorAll('#sidebar a.openstack-panel')].map(link => link.pathname)"
# Angular's panels load their tables after the page, and report errors as toasts.
IS_IDLE = """
const injector = window.angular && angular.element(document.body).injector();
return document.readyState == 'complete' && !(window.jQuery && jQuery.active)
    && !(injector && injector.get('$http').pendingRequests.length)
"""
ERRORS = """
const shown = [...document.querySelectorAll('.alert-danger, .alert-error')].filter(each => each.offsetParent);
const errors = shown.map(each => each.innerText.trim());
return document.querySelector('#sidebar') ? errors : [...errors, 'no page of the dashboard: ' + document.title];
"""
DOWNLOAD = """
const [path, done] = arguments;
fetch(path, {headers: {'X-Requested-With': 'XMLHttpRequest'}}).then(answer => answer.text()).then(done);
"""


def start():
    options = webdriver.ChromeOptions()
    options.binary_location = "/usr/bin/chromium"
    options.accept_insecure_certs = True
    for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1400,1000"):
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService("/usr/bin/chromedriver"))


def settle(browser):
    """Wait until two looks in a row find nothing loading, since one answer can start the next request."""
    looks = []

    def is_idle(_):
        looks.append(browser.execute_script(IS_IDLE))
        return looks[-2:] == [True, True]

    WebDriverWait(browser, 120, poll_frequency=0.4).until(is_idle)


def visit(browser, url, user, password, pages):
    browser.get(f"{url}/auth/login/")
    browser.find_element(By.NAME, "username").send_keys(user)
    browser.find_element(By.NAME, "password").send_keys(password)
    browser.find_element(By.ID, "loginBtn").click()
    WebDriverWait(browser, 120).until(lambda _: browser.find_elements(By.ID, "sidebar"))
    # Some panels ask for this among other requests. Alone, its effect on the session does not depend on a race.
    browser.execute_async_script(DOWNLOAD, "/api/keystone/svc-catalog/")
    errors = {}
    for page in [*browser.execute_script(PANELS), "/settings/", "/settings/password/"] if pages is None else pages:
        browser.get(url + page)
        settle(browser)
        errors[page] = browser.execute_script(ERRORS)
    return {"errors": errors, "openrc": browser.execute_async_script(DOWNLOAD, "/project/api_access/openrc/")}


if __name__ == "__main__":
    with start() as chromium:
        print(json.dumps(visit(chromium, **json.load(sys.stdin))))
