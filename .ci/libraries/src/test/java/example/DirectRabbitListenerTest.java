package example;

import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

@EnabledIfEnvironmentVariable(named = RabbitContract.URL, matches = ".+")
class DirectRabbitListenerTest extends RabbitContract {

    @BeforeAll
    void startAll() {
        startWith("direct");
    }
}
