"""Set the description of the region that the bootstrap has created."""

import os

import in_process

if __name__ == "__main__":
    description = {"description": os.environ.get("REGION_DESCRIPTION", "")}
    in_process.load().catalog_api.update_region(os.environ["OS_BOOTSTRAP_REGION_ID"], description)
