package dev.executors.diagnosis;

import dev.executors.diagnosis.Diagnosis.MoreThreads;
import dev.executors.diagnosis.Diagnosis.StackGroup;
import org.jspecify.annotations.Nullable;

/**
 * A diagnosis, with what is needed to tell an incident's causes from each other, from the recovery and from the effect of first aid.
 *
 * @param longTasks whether any task was old enough to be taken for blocked
 * @param growingQueue the length of a long queue that grows and has no bound, or 0
 * @param traceId that of the oldest running task that has one
 */
record Look(
        Diagnosis diagnosis,
        Course course,
        boolean longTasks,
        int coreSize,
        int maxSize,
        int growingQueue,
        @Nullable String traceId) {

    /** What the trouble did meanwhile. */
    enum Course {
        LASTS,
        /** The backlog shrank fast. */
        DRAINS,
        /** The diagnosis is then of the part before that. */
        ENDS
    }

    static Look of(
            Diagnosis diagnosis,
            Observation observation,
            Thresholds thresholds,
            boolean ended,
            @Nullable String traceId) {
        return new Look(
                diagnosis,
                ended ? Course.ENDS : new TaskFlow(observation).isDraining() ? Course.DRAINS : Course.LASTS,
                observation.samples().stream().anyMatch(task -> task.age().compareTo(thresholds.minWaitAge()) >= 0),
                observation.settings().coreSize(),
                observation.settings().maxSize(),
                JvmRules.growingQueue(observation),
                traceId);
    }

    boolean showsTrouble() {
        return gravity() > 0;
    }

    /** Whether it may show what an operator has done about the trouble. */
    boolean showsRestraint() {
        return diagnosis.verdict() == Verdict.PAUSED || diagnosis.verdict() == Verdict.HELD_BACK;
    }

    boolean hasSizesOf(Look other) {
        return coreSize == other.coreSize && maxSize == other.maxSize;
    }

    /**
     * Whether both show one cause. A culprit or a place that only one of them knows makes no difference.
     *
     * @param afterCalm whether the trouble has paused between them, so that even tasks that move on are told apart by their place
     */
    boolean isLike(Look other, boolean afterCalm) {
        Verdict verdict = diagnosis.verdict();
        if (verdict != other.diagnosis.verdict()) {
            return false;
        } else if (diagnosis.cause() != null && other.diagnosis.cause() != null) {
            return diagnosis.cause().equals(other.diagnosis.cause());
        }
        boolean byPlace =
                verdict == Verdict.BLOCKED || (afterCalm && (verdict == Verdict.SLOWED || verdict == Verdict.FAILING));
        String place = place();
        return !byPlace || place == null || other.place() == null || place.equals(other.place());
    }

    /** Where most workers are. */
    private @Nullable String place() {
        int all = diagnosis.stacks().stream().mapToInt(StackGroup::workers).sum();
        return all > 0 && 2 * diagnosis.stacks().get(0).workers() > all
                ? diagnosis.stacks().get(0).frame()
                : null;
    }

    /** Until the first slow runs end, they cannot be told from runs that hang. */
    boolean isProvisional() {
        return diagnosis.verdict() == Verdict.BLOCKED && diagnosis.moreThreads() == MoreThreads.UNKNOWN;
    }

    int gravity() {
        return switch (diagnosis.verdict()) {
            case HEALTHY, SHUT_DOWN, UNKNOWN -> 0;
            case OVERLOADED, HELD_BACK -> 1;
            case PAUSED, SLOWED, SHORT_OF_CPU, WAITING_FOR_KEY -> 2;
            case STUCK_TASK -> diagnosis.moreThreads() == MoreThreads.NOT_NEEDED ? 1 : 2;
            case BLOCKED, FAILING -> 3;
            case DEADLOCKED, SHORT_OF_MEMORY -> 4;
        };
    }

    Look withoutStacks() {
        return new Look(diagnosis.withoutStacks(), course, longTasks, coreSize, maxSize, growingQueue, traceId);
    }
}
