"""The frame of the trace events that passtime exports.

Events cannot hold what the timeline left out, nor stated totals, so the profile file follows them in base64.
It comes last because Perfetto's older versions stop at a key that they do not know.
"""

FIRST_LINE = b'{"metadata":{"exporter":"passtime"},"traceEvents":[\n'
BEFORE_PROFILE = b'],"otherData":{"passtime":"'
AFTER_PROFILE = b'"}}\n'
