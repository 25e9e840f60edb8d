"""Drawing. Only this part of the report needs matplotlib."""
