"""Octavia's API. No worker runs, so a new load balancer stays PENDING_CREATE."""

import sys

import hosting
from octavia.api.app import setup_app
from octavia.common import constants
from octavia.db import base_models, models

# The tables that a load balancer's foreign keys point to. Migrations would have filled them.
VOCABULARY = [
    (models.ProvisioningStatus, constants.SUPPORTED_PROVISIONING_STATUSES),
    (models.OperatingStatus, constants.SUPPORTED_OPERATING_STATUSES),
    (models.LBTopology, constants.SUPPORTED_LB_TOPOLOGIES),
    (models.Protocol, [constants.PROTOCOL_TCP]),
    (models.Algorithm, [constants.LB_ALGORITHM_ROUND_ROBIN]),
    (models.ClientAuthenticationMode, [constants.CLIENT_AUTH_NONE]),
]

hosting.enter("octavia")
hosting.create_tables(
    "octavia",
    base_models.BASE.metadata,
    [(model.__table__, [{"name": word} for word in words]) for model, words in VOCABULARY],
)
hosting.serve("octavia", setup_app(argv=sys.argv))
