import { testTopics } from "./suite.ts";

testTopics("cpu");
