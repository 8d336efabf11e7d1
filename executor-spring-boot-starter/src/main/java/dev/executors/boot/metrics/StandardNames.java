package dev.executors.boot.metrics;

import dev.executors.boot.internal.Logs;
import dev.executors.internal.Log;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.config.MeterFilterReply;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Fits the pools' meters to those of other executors under Micrometer's standard names. Prometheus's registry fails the
 * whole scrape if a name has both histograms and summaries, and on Boot 3.5 refuses a meter whose tag keys differ from the
 * first one's. So the first other executor sets the shape of a name, as it would without us, and our meters take that shape,
 * even if they were there before it.
 */
final class StandardNames implements MeterFilter {
    private static final Log log = Logs.of(StandardNames.class);
    private static final Set<String> NAMES = Set.of(
            "executor",
            "executor.idle",
            "executor.completed",
            "executor.active",
            "executor.queued",
            "executor.queue.remaining",
            "executor.pool.size",
            "executor.pool.core",
            "executor.pool.max");

    private final boolean sharesBuckets;
    private final BooleanSupplier isForPrometheus;
    private final Map<Name, Family> families = new ConcurrentHashMap<>();

    /**
     * Makes a filter, which several registries may share.
     *
     * @param sharesBuckets whether there will be pools with timers, whose buckets another timer with none should get
     * @param isForPrometheus asked once for each standard timer that a registry makes
     */
    StandardNames(boolean sharesBuckets, BooleanSupplier isForPrometheus) {
        this.sharesBuckets = sharesBuckets;
        this.isForPrometheus = isForPrometheus;
    }

    /** Adds the tag keys that ours lack. To Prometheus an empty label is no label, so the series stay the same. */
    @Override
    public Meter.Id map(Meter.Id id) {
        Shape theirs = isStandard(id) && isOursInPrometheus() ? family(id).theirs : null;
        if (theirs == null) {
            return id;
        }
        return id.withTags(theirs.keys.stream()
                .filter(key -> id.getTag(key) == null)
                .map(key -> Tag.of(key, ""))
                .toList());
    }

    @Override
    public MeterFilterReply accept(Meter.Id id) {
        if (!isStandard(id)) {
            return MeterFilterReply.NEUTRAL;
        }
        Family family = family(id);
        Shape theirs = family.theirs;
        if (isOursInPrometheus() && theirs != null && !theirs.keys.equals(keys(id))) {
            log.warn("%s is left out, since another meter of that name has only the tags %s. Give it a name tag too."
                    .formatted(id, theirs.keys));
            return MeterFilterReply.DENY;
        }
        if (id.getType() != Meter.Type.TIMER) {
            family.add(id, false);
        }
        return MeterFilterReply.NEUTRAL;
    }

    @Override
    public DistributionStatisticConfig configure(Meter.Id id, DistributionStatisticConfig config) {
        if (TaskTimers.isOne(id)) {
            return Buckets.none(config); // Boot applies a property for "executor" to every name below it.
        }
        boolean ours = OwnMeter.beingRegistered() != null;
        if (!isStandardTimer(id) || !isForPrometheus.getAsBoolean() || (ours && !isOursInPrometheus())) {
            return config;
        }
        Family family = family(id);
        boolean histogram = ours ? oursIsHistogram(family, config) : otherIsHistogram(family, id, config);
        family.add(id, histogram);
        return Buckets.set(histogram, config);
    }

    private static boolean oursIsHistogram(Family family, DistributionStatisticConfig config) {
        Shape theirs = family.theirs;
        return theirs != null
                ? theirs.histogram
                : config.isPublishingHistogram() && !Buckets.giveWayToPercentiles(config);
    }

    private boolean otherIsHistogram(Family family, Meter.Id id, DistributionStatisticConfig config) {
        if (config.isPublishingHistogram() || !sharesBuckets) {
            return config.isPublishingHistogram();
        }
        Shape theirs = family.theirs;
        if (theirs == null || family.hasNoOtherMeters(id)) {
            return !config.isPublishingPercentiles();
        }
        if (theirs.histogram && config.isPublishingPercentiles()) {
            log.warn(id
                    + " gets buckets, which hide its percentiles in Prometheus, since an earlier timer of that name has"
                    + " buckets. Ask for percentiles in all timers of that name.");
        }
        return theirs.histogram;
    }

    static boolean isStandardTimer(Meter.Id id) {
        return isStandard(id) && id.getType() == Meter.Type.TIMER;
    }

    private static boolean isStandard(Meter.Id id) {
        return NAMES.contains(id.getName());
    }

    private static boolean isOursInPrometheus() {
        OwnMeter own = OwnMeter.beingRegistered();
        return own != null && !own.prometheus.isEmpty();
    }

    private Family family(Meter.Id id) {
        return families.computeIfAbsent(Name.of(id), name -> new Family());
    }

    private static Set<String> keys(Meter.Id id) {
        return id.getTags().stream().map(Tag::getKey).collect(Collectors.toSet());
    }

    /** The parts of a name in Prometheus. A timer's unit is always the registry's. */
    private record Name(
            String name, Meter.Type type, @Nullable String unit) {
        static Name of(Meter.Id id) {
            return new Name(id.getName(), id.getType(), id.getType() == Meter.Type.TIMER ? null : id.getBaseUnit());
        }
    }

    /** What all meters of one name must have in common. */
    private record Shape(Set<String> keys, boolean histogram) {}

    private record Member(OwnMeter meter, Shape shape) {}

    /** The meters of one name. It changes under the registry's lock, and takes none of its own. */
    private static final class Family {
        private final Map<Meter.Id, Member> ours = new ConcurrentHashMap<>();
        private volatile @Nullable Shape theirs;

        void add(Meter.Id id, boolean histogram) {
            Shape shape = new Shape(keys(id), histogram);
            OwnMeter own = OwnMeter.beingRegistered();
            if (own != null) {
                Member member = new Member(own, shape);
                ours.put(id, member);
                own.onForget(() -> ours.remove(id, member));
            } else if (theirs == null || (!Objects.equals(theirs, shape) && hasNoOtherMeters(id))) {
                theirs = shape;
                refit(shape);
            }
        }

        boolean hasNoOtherMeters(Meter.Id like) {
            List<MeterRegistry> registries = ours.values().stream()
                    .flatMap(member -> member.meter.prometheus.stream())
                    .distinct()
                    .toList();
            return !registries.isEmpty()
                    && registries.stream()
                            .flatMap(registry -> registry.find(like.getName()).meters().stream())
                            .map(Meter::getId)
                            .noneMatch(id -> Name.of(id).equals(Name.of(like)) && !ours.containsKey(id));
        }

        /**
         * Registers our meters again, in a new shape. Prometheus keeps a name's tag keys until its last meter is removed,
         * so all are removed first. A composite registry is not used here: the caller may hold its lock, which is not
         * reentrant.
         */
        private void refit(Shape shape) {
            List<Runnable> registrations = new ArrayList<>();
            Map.copyOf(ours).forEach((id, member) -> {
                if (!member.shape.equals(shape) && ours.remove(id, member)) {
                    for (MeterRegistry registry : member.meter.prometheus) {
                        if (registry.remove(id) != null) {
                            registrations.add(() -> member.meter.addTo(registry));
                        }
                    }
                }
            });
            registrations.forEach(Runnable::run);
        }
    }
}
