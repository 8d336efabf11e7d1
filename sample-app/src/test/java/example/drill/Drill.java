package example.drill;

import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class Drill {
    @GetMapping("/drill/report")
    void report(@RequestParam("millis") long millis) throws InterruptedException {
        Thread.sleep(millis);
    }

    @GetMapping("/drill/login")
    void login() {}
}
