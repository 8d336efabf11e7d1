package example;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.OverridingClassLoader;

/** Runs the adapters on libraries in which a private member has another name, as a later version may. */
class RenamedFieldTest {

    @ParameterizedTest
    @ValueSource(strings = {"kafka", "rabbit", "jms"})
    void aMemberThatNoResizeNeedsMayBeRenamed(String broker) throws Exception {
        assertThat(resize(broker, "consumerThread")).isEqualTo("2 consumers");
    }

    @ParameterizedTest
    @CsvSource({
        "kafka, listenerConsumer",
        "kafka, lastPoll",
        "kafka, maxPollInterval",
        "kafka, pauseRequestedPartitions",
        "kafka, startedContainers",
        "kafka, consumerFactory",
        "rabbit, maxConcurrentConsumers",
        "rabbit, consumerArgs",
        "rabbit, asyncReplies",
        "rabbit, batchSize",
        "rabbit, consumers",
        "rabbit, consumersLock",
        "rabbit, afterReceivePostProcessors",
        "jms, taskExecutor",
        "jms, scheduleNewInvoker"
    })
    void aResizeThatNeedsItIsRefused(String broker, String member) throws Exception {
        assertThat(resize(broker, member)).contains("'" + member + "' is missing");
    }

    @SuppressWarnings("unchecked")
    private static String resize(String broker, String member) throws Exception {
        Class<?> service = new Renaming(member).loadClass(StoppedListener.class.getName());
        return ((Function<String, String>) service.getConstructor().newInstance()).apply(broker);
    }

    private static final class Renaming extends OverridingClassLoader {
        private final String constant;

        Renaming(String member) {
            super(RenamedFieldTest.class.getClassLoader());
            // A class file holds a name as its tag, its length in two bytes, and its characters.
            constant = "\1\0" + (char) member.length() + member;
        }

        @Override
        protected boolean isEligibleForOverriding(String name) {
            return isLibrary(name)
                    || name.startsWith("dev.executors.boot.adapters.listeners.")
                    || name.startsWith(StoppedListener.class.getName());
        }

        @Override
        protected byte[] transformIfNecessary(String name, byte[] bytes) {
            String renamed = constant.substring(0, constant.length() - 1) + "_";
            return isLibrary(name)
                    ? new String(bytes, ISO_8859_1).replace(constant, renamed).getBytes(ISO_8859_1)
                    : bytes;
        }

        private static boolean isLibrary(String name) {
            return Stream.of("kafka", "amqp", "jms").anyMatch(each -> name.startsWith("org.springframework." + each));
        }
    }
}
