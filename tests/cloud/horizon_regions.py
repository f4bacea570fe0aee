"""Log in to Horizon as the administrator, and print the names of the images that it shows in each region, as JSON.

Standard input holds a JSON object with `url`, `password`, `ca` and `regions`.
"""

import json
import sys

import requests

orders = json.load(sys.stdin)
url, browser = orders["url"], requests.Session()
browser.trust_env, browser.verify = False, orders["ca"]
browser.get(f"{url}/auth/login/").raise_for_status()
form = {"username": "admin", "password": orders["password"], "region": "default"}
form["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
page = browser.post(f"{url}/auth/login/?next=/project/api_access/", form, headers={"Referer": url}).text

images = {}
for region in orders["regions"]:
    switch = f"/auth/switch_services_region/{region}/"
    assert switch in page, f"the page offers no switch to {region}"
    browser.get(f"{url}{switch}", allow_redirects=False).raise_for_status()
    answer = browser.get(f"{url}/api/glance/images/", headers={"X-Requested-With": "XMLHttpRequest"})
    answer.raise_for_status()
    images[region] = [image["name"] for image in answer.json()["items"]]
json.dump(images, sys.stdout)
