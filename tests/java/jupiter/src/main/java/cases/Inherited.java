package cases;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

abstract class Inherited {
  @Nested
  class Shared {
    @Test
    void passes() {
      JupiterCases.expectSum(3);
    }
  }
}
