package dev.executors.internal.record;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The CPU that this process may use. The JVM rounds a container's quota up to whole processors, so a process that has
 * used up its half of a core would seem half idle.
 */
public final class CpuQuota {
    private static final double UNLIMITED = Double.POSITIVE_INFINITY;

    /** A running container can be resized, so the files are read again after this long. */
    private static final long REFRESH_NANOS = 10_000_000_000L;

    /** Not a constant, since a class gets one try to initialize, and the first use may find the heap full. */
    private static volatile @Nullable CpuQuota system;

    private record Reading(double cores, long at) {}

    private final Path root;
    private volatile Reading reading;

    /** Reads {@code proc} and {@code sys} under this root. */
    CpuQuota(Path root, long now) {
        this.root = root;
        this.reading = new Reading(read(root), now);
    }

    /** The smaller of the JVM's processors and the container's quota. Always above 0. */
    public static double cores() {
        CpuQuota quota = system;
        if (quota == null) {
            quota = new CpuQuota(Path.of("/"), System.nanoTime());
            system = quota;
        }
        return quota.cores(System.nanoTime());
    }

    double cores(long now) {
        Reading last = reading;
        if (now - last.at() >= REFRESH_NANOS) {
            last = new Reading(read(root), now);
            reading = last; // threads that race here read the same files
        }
        return last.cores();
    }

    private static double read(Path root) {
        double cores = Runtime.getRuntime().availableProcessors();
        Path mounts = root.resolve("sys/fs/cgroup");
        for (String line : text(root.resolve("proc/self/cgroup")).lines().toList()) {
            String[] fields = line.split(":", 3); // hierarchy, controllers, group
            if (fields.length == 3 && fields[1].isEmpty()) {
                cores = Math.min(cores, smallestQuota(mounts, fields[2]));
            } else if (fields.length == 3 && List.of(fields[1].split(",")).contains("cpu")) {
                cores = Math.min(cores, smallestQuota(mounts.resolve("cpu"), fields[2]));
                cores = Math.min(cores, smallestQuota(mounts.resolve("cpu,cpuacct"), fields[2]));
            }
        }
        return cores;
    }

    /** Every group above limits this one too. A container often sees only its own group, as the mount itself. */
    private static double smallestQuota(Path mount, String group) {
        double smallest = quota(mount);
        try {
            Path directory = mount.resolve("./" + group).normalize();
            for (; directory != null && directory.startsWith(mount); directory = directory.getParent()) {
                smallest = Math.min(smallest, quota(directory));
            }
            return smallest;
        } catch (InvalidPathException e) {
            return smallest;
        }
    }

    /** Version 2 has "quota period" in one file, and version 1 has a file for each. "max" and -1 mean no quota. */
    private static double quota(Path group) {
        String both = text(group.resolve("cpu.max"));
        if (both.isEmpty()) {
            both = text(group.resolve("cpu.cfs_quota_us")) + " " + text(group.resolve("cpu.cfs_period_us"));
        }
        if (!both.matches("[1-9]\\d{0,17} [1-9]\\d{0,17}")) {
            return UNLIMITED;
        }
        int space = both.indexOf(' ');
        return Double.parseDouble(both.substring(0, space)) / Double.parseDouble(both.substring(space + 1));
    }

    /** Empty if the file cannot be read, as on any system but Linux. */
    private static String text(Path file) {
        try {
            return Files.readString(file).strip();
        } catch (IOException | SecurityException e) {
            return "";
        }
    }
}
