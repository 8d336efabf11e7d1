package dev.executors.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ThreadActivityTest {
    private static final int NATIVE = -2;

    @ParameterizedTest
    @CsvSource({
        "java.lang.Thread, sleep, SLEEPING",
        "java.lang.Thread, sleepNanos0, SLEEPING",
        "jdk.internal.misc.Unsafe, park, WAITING",
        "java.lang.Object, wait0, WAITING",
        "java.util.zip.Deflater, deflateBytesBytes, COMPUTING"
    })
    void aRunnableThreadThatIsOnlyWakingUpIsNotComputing(String type, String method, ThreadActivity expected) {
        List<StackTraceElement> stack = List.of(new StackTraceElement(type, method, null, NATIVE));
        assertThat(ThreadActivity.of(Thread.State.RUNNABLE, stack, null, false)).isEqualTo(expected);
    }
}
