"""Print segmeans beside its peers: time, mean squared error, and whether each target is met."""

from .command import make_parser, measure, open_session

if __name__ == "__main__":
    arguments = make_parser("python -m benchmarks.compare", __doc__).parse_args()
    measure(open_session(arguments), arguments.only)
