"""What any program needs: errors, progress, safe writes, table cells, the cache, process tuning."""
