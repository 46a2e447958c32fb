"""Says how openstacksdk reads each case on standard input. It opens no socket."""
import importlib
import json
import os
import sys
import warnings

from keystoneauth1 import access
from keystoneauth1.identity.generic.base import BaseGenericPlugin
from openstack.config import loader

warnings.simplefilter('ignore')


class Posted(Exception):
    pass


class Recorder:
    def post(self, url, json, **_):
        raise Posted(url, json)


def sign_in_of(plugin):
    if isinstance(plugin, BaseGenericPlugin):
        plugin = plugin.create_plugin(None, (3, 0), plugin.auth_url)
    try:
        plugin.get_auth_ref(Recorder())
    except Posted as posted:
        return dict(zip(['url', 'json'], posted.args))


def endpoint_of(cloud, service, catalog):
    return cloud.get_endpoint(service) or catalog.url_for(
        service_type=cloud.get_service_type(service),
        service_name=cloud.get_service_name(service),
        interface=cloud.get_interface(service),
        region_name=cloud.get_region_name(service),
    )


def read(case, catalog):
    os.environ.clear()
    os.environ.update(case['env'])
    # It works out where to look for files as it loads.
    config = importlib.reload(loader).OpenStackConfig()
    cloud = config.get_one(case['cloud'], region_name=case.get('region'))
    verify, cert = cloud.get_requests_verify_args()
    return {
        'signIn': sign_in_of(cloud.get_auth()),
        'endpoints': {s: endpoint_of(cloud, s, catalog) for s in ['network', 'compute', 'load-balancer']},
        'verify': verify,
        'cert': cert,
    }


def attempt(case, catalog):
    try:
        return read(case, catalog)
    except Exception as error:
        return {'error': repr(error)}


given = json.load(sys.stdin)
catalog = access.create(body={'token': {'catalog': given['catalog']}}).service_catalog
json.dump([attempt(case, catalog) for case in given['cases']], sys.stdout)
