"""Lloyd iterations in faiss, on all frames."""

import faiss
from driver import ITERATIONS, Job, movement, serve
from inputs import COMPONENTS, DIMENSIONS, Inputs


def lloyd(inputs: Inputs) -> Job:
    frames = inputs.frames()
    start, options = frames[:COMPONENTS], {"max_points_per_centroid": len(frames)}

    def job() -> float:
        clusters = faiss.Kmeans(DIMENSIONS, COMPONENTS, niter=ITERATIONS, **options)
        clusters.train(frames, init_centroids=start)
        return movement(start, clusters.centroids)

    return job


if __name__ == "__main__":
    serve({"W3-kmeans": lloyd})
