"""Results and annotations, in and out: CSV, COCO, .pts, bags, people and the overlay."""
