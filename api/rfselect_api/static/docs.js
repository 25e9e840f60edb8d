// Without `validatorUrl: null`, Swagger UI may send the document's address to its makers.
SwaggerUIBundle({ url: "openapi.json", dom_id: "main", deepLinking: true, validatorUrl: null });
